/**
 * How links begin and end.
 *
 * <p>Each endpoint has a {@link io.jfabric.shm.socket.Port}: a listening socket, and a connection for each link. The
 * sender's side of a connection is an {@link io.jfabric.shm.socket.Outgoing}, and the receiver's an
 * {@link io.jfabric.shm.socket.Incoming}. They exchange {@code ControlMessage}s on the domain's one
 * {@link io.jfabric.os.SocketLoop} thread, which never touches an endpoint: it leaves events at the port for
 * the next call of progress.
 */
package io.jfabric.shm.socket;
