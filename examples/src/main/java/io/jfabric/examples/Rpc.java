package io.jfabric.examples;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Result;
import io.jfabric.runtime.Values;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Calls to an {@link RpcServer} on rank 0, from many virtual threads on every rank. The job only starts the processes
 * and tells them the server's address: each client opens an endpoint of which the server has never heard.
 */
public final class Rpc {
    private static final int CALLS = 500;
    private static final int TEXT_BYTES = 256;

    private Rpc() {}

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        try (Job job = Job.builder()
                        .hints(Hints.rdm().need(Capability.SOURCE, Capability.SOURCE_ERR))
                        .join();
                RpcServer server = job.rank() == 0 ? new RpcServer(job.domain()) : null) {
            byte[] text =
                    Arrays.copyOf((server == null ? "" : server.address().toText()).getBytes(US_ASCII), TEXT_BYTES);
            job.world().broadcast(Values.of(text), 0);
            call(job.domain(), Address.parse(new String(text, US_ASCII).trim()));

            long calls = job.world().allreduce(CALLS, Reduction.SUM);
            if (server != null) {
                IO.println("rpc: " + job.size() + " clients have made " + calls + " calls");
            }
        }
    }

    private static void call(Domain domain, Address address) throws InterruptedException, ExecutionException {
        AddressVector peers = domain.openAddressVector();
        Peer server = peers.insert(address);
        try (AsyncEndpoint client = AsyncEndpoint.open(domain, peers);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<String>> answers = IntStream.range(0, CALLS)
                    .mapToObj(id -> threads.submit(() -> ask(client, server, id, "call " + id)))
                    .toList();
            for (int id = 0; id < CALLS; id++) {
                if (!answers.get(id).get().equals("CALL " + id)) {
                    throw new IllegalStateException("call " + id + " has a wrong answer");
                }
            }
        }
    }

    private static String ask(AsyncEndpoint client, Peer server, long id, String text) throws InterruptedException {
        byte[] request = text.getBytes(US_ASCII);
        byte[] answer = new byte[TEXT_BYTES];
        client.sendTagged(server, id, Memory.wrap(request), 0, request.length);
        Result reply = client.receiveReply(server, id, Memory.wrap(answer), 0, answer.length, Duration.ofMinutes(1));
        return new String(answer, 0, (int) reply.byteCount(), US_ASCII);
    }
}
