/**
 * The protocol engine. The {@link io.jfabric.net.protocol.Engine} joins the packages below, each of which uses only those
 * to its right:
 *
 * <pre>
 * send ─► access ─► transfer ─► peer ─► memory
 *        receive ─► transfer
 * </pre>
 *
 * <p>Each protocol is a small state machine, a {@code Flow}. What arrives goes to the {@code PacketDispatcher}. That gives
 * a reply to the flow that it names, and a request to {@code Messages} or {@code Accesses}, in the order of the channel's
 * {@code ReorderWindow} if it has a message id. They start a flow if it takes more than that one packet.
 */
package io.jfabric.net.protocol;
