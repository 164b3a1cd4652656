/** What a Java program needs to talk to endpoints of C libfabric on the fabric {@code efa}. */
package io.jfabric.efa.interop;
