package io.jfabric.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Memory;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Request;

/** Each rank greets the next, and rank 0 counts the greetings. */
public final class Hello {
    private static final long GREETING = 1;

    private Hello() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (Job job = Job.join()) {
            int next = (job.rank() + 1) % job.size();
            int previous = (job.rank() + job.size() - 1) % job.size();
            byte[] said = ("hello from " + job.rank()).getBytes(UTF_8);
            byte[] heard = new byte[64];

            AsyncEndpoint endpoint = job.async();
            Request greeting =
                    endpoint.receiveTaggedAsync(job.peer(previous), GREETING, Memory.wrap(heard), 0, heard.length);
            endpoint.sendTagged(job.peer(next), GREETING, Memory.wrap(said), 0, said.length);
            String text = new String(heard, 0, (int) greeting.join().byteCount(), UTF_8);
            if (!text.equals("hello from " + previous)) {
                throw new IllegalStateException(job + " has heard '" + text + "'");
            }

            long greeted = job.world().allreduce(1, Reduction.SUM);
            if (job.rank() == 0) {
                IO.println("hello: " + greeted + " ranks have been greeted");
            }
        }
    }
}
