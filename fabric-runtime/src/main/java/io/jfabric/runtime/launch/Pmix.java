package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** A job under a PMIx launcher, such as Open MPI's {@code mpirun}. */
final class Pmix extends Rendezvous {
    private static final Duration SLICE = Duration.ofMillis(100);

    private final PmixLibrary library;

    Pmix(PmixLibrary library) {
        super(library.rank(), library.size());
        this.library = library;
    }

    @Override
    List<String> exchange(int round, String word, Deadline deadline) {
        String key = "jfabric." + round;
        library.put(key, word);
        // Not every server keeps a time-out on a fence, and no call of the library can be interrupted.
        FutureTask<Boolean> fence = new FutureTask<>(library::fence, true);
        Thread fencing = Threads.daemon("jfabric-fence", fence);
        fencing.start();
        while (!Threads.join(fencing, SLICE)) {
            if (deadline.hasPassed()) {
                throw deadline.missed(
                        size,
                        other -> other != rank && library.find(other, key, 1).isEmpty());
            }
        }
        if (fence.state() == Future.State.FAILED) {
            throw new FabricException(
                    Errno.ECONNRESET,
                    "the ranks cannot meet: " + fence.exceptionNow().getMessage(),
                    fence.exceptionNow());
        }
        return IntStream.range(0, size)
                .mapToObj(other -> library.find(other, key, 0)
                        .orElseThrow(
                                () -> new FabricException(Errno.EPROTO, "rank " + other + " does not run jfabric")))
                .toList();
    }

    @Override
    public void abort(int code) {
        library.abort(code);
    }

    @Override
    public void close() {
        library.finish();
    }
}
