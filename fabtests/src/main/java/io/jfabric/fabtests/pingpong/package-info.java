/** The counterpart of libfabric's {@code fi_pingpong}, which can be at the other end. */
package io.jfabric.fabtests.pingpong;
