/**
 * A device over byte streams, such as those of TCP or of the toolkit.
 *
 * <p>The domain's thread runs both ends of each {@code Greeting}: a {@code Dial} for the caller, and the {@code Acceptor}
 * for the listener. From then on a {@code SocketConnection} belongs to the endpoint's thread, and carries {@code Frames} both
 * ways over a {@code Wire}, which may be encrypted. The {@code Flusher} sends what the endpoint has left unsent, and
 * the {@code ExitDrain} waits for that at the JVM's exit. When a session ends with packets unacknowledged, an
 * {@code Inquiry} finds out whether that is a loss. All of them reach sockets and time only through {@code Network},
 * which the tests simulate.
 */
package io.jfabric.net.socket;
