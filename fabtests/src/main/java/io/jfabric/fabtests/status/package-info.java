/** {@code fabtests status}: finds the JVMs that use jfabric, attaches to each, and prints what its beans show. */
package io.jfabric.fabtests.status;
