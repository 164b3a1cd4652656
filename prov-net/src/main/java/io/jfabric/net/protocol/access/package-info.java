/** One-sided access. {@code RemoteRead} and {@code DeviceWrite} are this side's, and {@code Accesses} serves those of peers. */
package io.jfabric.net.protocol.access;
