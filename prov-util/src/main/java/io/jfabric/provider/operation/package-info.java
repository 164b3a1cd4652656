/**
 * What an endpoint knows of its pending work.
 *
 * <p>An {@link io.jfabric.provider.operation.Operation} is an accepted post that has not ended. It is opened and ended
 * by the endpoint's {@link io.jfabric.provider.operation.OperationPool}. The other party to it is a
 * {@link io.jfabric.provider.operation.PeerState}, which a transport reaches by a
 * {@link io.jfabric.provider.operation.Route}. All of this is used under the endpoint's guard.
 */
package io.jfabric.provider.operation;
