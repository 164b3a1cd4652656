/**
 * The provider {@code verbs}: a device on reliable connections.
 *
 * <p>A {@code VerbsSession} is all that an endpoint knows of one peer. Each connection carries one direction, so two sides that
 * call at once need no arbiter, and a sender closes an idle one by itself. The sending end is a {@code Requester}, and the other an
 * {@code Responder}. Packets and RDMA have a connection each, since a wrong key ends its queue pair. The {@code Switchboard}
 * makes connections on the domain's thread, by sealed {@code Notice}s that travel as {@code Datagrams}.
 *
 * <p>The switchboard's monitor guards sessions, and requesters that are calling. An open requester belongs to the endpoint's thread,
 * which so posts and polls without a lock.
 */
package io.jfabric.verbs.card;
