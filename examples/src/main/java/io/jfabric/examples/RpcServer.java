package io.jfabric.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import java.time.Duration;

/**
 * Squares numbers for anyone who has its address. A request is an id and a number, and its answer has the id as its
 * tag. Requests are packed into two buffers, each of which is posted again when it has been released.
 */
final class RpcServer implements CompletionHandler, AutoCloseable {
    static final long REQUEST_BYTES = 2 * Long.BYTES;
    private static final int BUFFER_BYTES = 4096;

    private final AddressVector clients;
    private final CompletionQueue completions;
    private final Endpoint endpoint;
    private final Memory buffers = Memory.wrap(new byte[2 * BUFFER_BYTES]);
    private final long[] answer = new long[1];
    private final Memory answerMemory = Memory.wrap(answer);
    private final Transfer transfer = new Transfer();
    private final Thread thread;

    RpcServer(Domain domain) {
        clients = domain.openAddressVector();
        completions = domain.openCompletionQueue(256);
        endpoint = domain.endpoint()
                .bind(clients)
                .bind(completions)
                .option(EndpointOption.MIN_MULTI_RECEIVE, REQUEST_BYTES)
                .enable();
        post(0);
        post(1);
        thread = Thread.ofPlatform().start(this::serve);
    }

    Address address() {
        return endpoint.address();
    }

    int clientCount() {
        return clients.size();
    }

    private void post(long buffer) {
        transfer.clear()
                .add(buffers, buffer * BUFFER_BYTES, BUFFER_BYTES)
                .with(TransferFlag.MULTI_RECEIVE)
                .context(buffer);
        while (!endpoint.tryReceive(transfer)) {
            Thread.onSpinWait();
        }
    }

    private void serve() {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                completions.await(this, 64, Duration.ofMinutes(1));
            }
        } catch (InterruptedException closing) {
            // the usual end
        }
    }

    @Override
    public void onCompletion(Completion done) {
        if (done.is(CompletionFlag.RELEASE)) {
            post(done.context());
        } else {
            reply(requireNonNull(done.source()), done);
        }
    }

    /** A stranger's request is whole, and comes with the address to answer. Other failures are one client's trouble. */
    @Override
    public void onError(FailedCompletion failure) {
        if (failure.errno() == Errno.EADDRNOTAVAIL) {
            Address stranger = failure.sourceAddress().orElseThrow();
            reply(clients.find(stranger).orElseGet(() -> clients.insert(stranger)), failure);
        }
    }

    private void reply(Peer client, Completion request) {
        if (request.byteCount() == REQUEST_BYTES) {
            long id = buffers.segment().get(JAVA_LONG_UNALIGNED, request.byteOffset());
            long number = buffers.segment().get(JAVA_LONG_UNALIGNED, request.byteOffset() + Long.BYTES);
            answer[0] = number * number;
            while (!endpoint.tryInjectTagged(client, id, answerMemory, 0, Long.BYTES)) {
                Thread.onSpinWait();
            }
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        completions.close();
    }
}
