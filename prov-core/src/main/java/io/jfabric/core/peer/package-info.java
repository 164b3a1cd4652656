/** The address vector, which the endpoints of a domain read without a lock. */
package io.jfabric.core.peer;
