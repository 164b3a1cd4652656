/** Registered memory, and the table of what an endpoint has shared with its peers. */
package io.jfabric.provider.region;
