package io.jfabric.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Domain;
import io.jfabric.EndpointOption;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.runtime.Result;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Shouts back whatever it is told, to anyone who has its address. An answer has the tag of its request. */
final class RpcServer implements AutoCloseable {
    private static final int LONGEST_REQUEST = 1 << 20;

    private final AddressVector clients;
    private final AsyncEndpoint endpoint;

    RpcServer(Domain domain) {
        clients = domain.openAddressVector();
        endpoint =
                AsyncEndpoint.open(domain, clients, builder -> builder.option(EndpointOption.REPORT_DEPARTURES, true));
        endpoint.onError(gone -> gone.sourceAddress().ifPresent(this::drop));
        Thread.startVirtualThread(this::serve);
    }

    Address address() {
        return endpoint.endpoint().address();
    }

    private void serve() {
        while (true) {
            try {
                answer(endpoint.receiveBytes(null, 0, -1, LONGEST_REQUEST));
            } catch (FabricException oneClientsTrouble) {
                // the others go on
            } catch (InterruptedException | IllegalStateException closed) {
                return;
            }
        }
    }

    /** A client that does not take its answer in time is dropped, which frees all that it holds. */
    private synchronized void answer(Result request) {
        Address from = request.sourceAddress().orElseThrow();
        Peer client = clients.find(from).orElseGet(() -> clients.insert(from));
        byte[] answer =
                new String(request.bytes(), UTF_8).toUpperCase(Locale.ROOT).getBytes(UTF_8);
        var _ = endpoint.sendTaggedAsync(client, request.tag(), Memory.wrap(answer), 0, answer.length)
                .orTimeout(10, TimeUnit.SECONDS)
                .exceptionally(_ -> {
                    drop(from);
                    return null;
                });
    }

    private synchronized void drop(Address client) {
        clients.find(client).ifPresent(peer -> {
            endpoint.disconnect(peer);
            clients.remove(peer);
        });
    }

    @Override
    public void close() {
        endpoint.close();
    }
}
