/** Sending. A message that fits one packet takes the {@code EagerLane}. Any other operation goes by the {@code DeviceRoute} to its channel, and waits there until the {@code ProtocolSelector} has started a flow for it. */
package io.jfabric.net.protocol.send;
