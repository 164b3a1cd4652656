package io.jfabric.runtime;

import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import io.jfabric.os.Log;
import io.jfabric.os.Threads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests of an {@link AsyncEndpoint}, and the thread that ends them. A post that the endpoint refuses waits in
 * the <em>lane</em> of its peer, or in that of the receives: so each keeps its order, and a slow peer holds up no
 * other. No request is completed under the lock.
 */
final class Dispatcher implements CompletionHandler {
    private static final Duration RETRY = Duration.ofMillis(1);
    private static final Duration LONG_TIME = Duration.ofDays(1);
    /** How long closing waits for the stages of requests. One may be waiting for the closer, as {@code System.exit} does for a hook. */
    private static final Duration STAGE_TIME = Duration.ofSeconds(1);

    private static final int BATCH = 64;

    /** As many as the providers take of other receives. */
    private static final int MAX_PROBES = 1 << 20;

    final Thread thread;
    volatile Consumer<FailedCompletion> onError = this::log;
    private final Endpoint endpoint;
    private final CompletionQueue completions;
    private final int queueLimit;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition room = lock.newCondition();
    private final Map<Long, Request> posted = new HashMap<>();
    private final Map<Object, SequencedSet<Request>> lanes = new HashMap<>();

    private final Probes probes = new Probes();

    private long lastContext;
    private volatile int queued;
    private volatile boolean closed;

    Dispatcher(Endpoint endpoint, CompletionQueue completions, int queueLimit) {
        this.endpoint = endpoint;
        this.completions = completions;
        this.queueLimit = queueLimit;
        thread = newThread();
    }

    private Thread newThread() {
        return Threads.daemon("jfabric-async", this::run);
    }

    /** Posts or queues an operation, or returns {@code null} if the queue is full. */
    @Nullable
    Request offer(Object lane, AsyncEndpoint.Post post) {
        return offer(lane, post, queueLimit);
    }

    private @Nullable Request offer(Object lane, AsyncEndpoint.Post post, int limit) {
        lock.lock();
        try {
            if (closed) {
                throw new IllegalStateException("the endpoint is closed");
            }
            Request request = new Request(this, ++lastContext, lane, post);
            if (probes.size() >= MAX_PROBES && post instanceof BytesReceive) {
                return null;
            }
            if (!lanes.containsKey(lane) && tryPost(request)) {
                return request;
            }
            if (queued >= limit && !hasClaimed(request)) {
                stopProbing(request);
                return null;
            }
            enqueue(request);
            return request;
        } finally {
            lock.unlock();
        }
    }

    /** A lane is in the order of the calls, also when a request comes back to it after its probe. */
    private void enqueue(Request request) {
        lanes.computeIfAbsent(request.lane, _ -> new TreeSet<>(Comparator.comparingLong(one -> one.context)))
                .add(request);
        count(1);
        if (queued == 1 && !Thread.currentThread().equals(thread)) {
            completions.signal();
        }
    }

    /** Does what {@link #offer} does, waiting some time for room. */
    @Nullable
    Request put(Object lane, AsyncEndpoint.Post post, long nanos) throws InterruptedException {
        lock.lockInterruptibly();
        try {
            Request request;
            for (long left = nanos; (request = offer(lane, post)) == null && left > 0; ) {
                if (nanos == Long.MAX_VALUE) {
                    room.await();
                } else {
                    left = room.awaitNanos(left);
                }
            }
            return request;
        } finally {
            if (queued < queueLimit) {
                room.signal(); // this thread may have been woken for room that it has not used
            }
            lock.unlock();
        }
    }

    private boolean tryPost(Request request) {
        if (request.post instanceof BytesReceive receive && !hasClaimed(request) && !probes.join(request, receive)) {
            return true;
        }
        boolean accepted;
        try {
            accepted = request.post.tryOn(endpoint, request.context);
        } catch (RuntimeException e) {
            stopProbing(request);
            throw e;
        }
        if (accepted) {
            posted.put(request.context, request);
        }
        if (hasClaimed(request)) {
            stopProbing(request);
        }
        return accepted;
    }

    private void stopProbing(Request request) {
        Request next = probes.leave(request);
        if (next != null) {
            enqueue(next);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the lock
    private void count(int change) {
        queued += change;
        if (change < 0) {
            room.signal();
        }
    }

    /** Takes a request back, on request even if it has begun, and tells whether that could be done. */
    boolean withdraw(Request request, boolean aborts) {
        lock.lock();
        try {
            if (!(isProbe(request)
                    ? forgetProbe(request)
                    : (!hasClaimed(request) && unqueue(request)) || unpost(request, aborts))) {
                return false;
            }
            if (request.post instanceof Receive.Plain reply && reply.sink() != null) {
                sink(request.lane, reply.sink());
            }
            return true;
        } catch (IllegalArgumentException | IllegalStateException peerOrEndpointHasGone) {
            return false;
        } finally {
            lock.unlock();
        }
    }

    private static boolean isProbe(Request request) {
        return request.post instanceof BytesReceive && !hasClaimed(request);
    }

    /** Such a request must be posted, or its message would be lost. */
    private static boolean hasClaimed(Request request) {
        return request.post instanceof BytesReceive receive && receive.bytes() != null;
    }

    private boolean unqueue(Request request) {
        Set<Request> lane = lanes.get(request.lane);
        if (lane == null || !lane.remove(request)) {
            return false;
        }
        count(-1);
        lanes.remove(request.lane, Set.of());
        return true;
    }

    /** A probe that has ended and whose entry is unread can be forgotten too: it has taken nothing. */
    private boolean forgetProbe(Request request) {
        boolean waits = unqueue(request) || probes.contains(request);
        if (posted.remove(request.context) != null) {
            boolean _ = endpoint.cancel(request.context);
        }
        stopProbing(request);
        return waits;
    }

    private boolean unpost(Request request, boolean aborts) {
        Peer peer = request.lane instanceof Peer known ? known : null;
        return posted.containsKey(request.context)
                && (aborts ? endpoint.abort(peer, request.context) : endpoint.cancel(request.context))
                && posted.remove(request.context) != null;
    }

    private void sink(Object lane, AsyncEndpoint.Post sink) {
        try {
            var _ = offer(lane, sink, Integer.MAX_VALUE);
        } catch (IllegalArgumentException | IllegalStateException peerOrEndpointHasGone) {
            // and no reply is awaited
        }
    }

    boolean cancelSend(Peer peer, Request request) {
        try {
            return endpoint.cancelSend(peer, request.context);
        } catch (IllegalArgumentException | IllegalStateException peerOrEndpointHasGone) {
            return false;
        }
    }

    /** Fails the operations to a peer, queued or posted. */
    void disconnect(Peer peer) {
        List<Request> waiting;
        lock.lock();
        try {
            endpoint.disconnect(peer);
            waiting = Stream.concat(probes.stream(), lanes.values().stream().flatMap(Set::stream))
                    .filter(request ->
                            peer.equals(request.post instanceof Receive receive ? receive.from() : request.lane)
                                    && !hasClaimed(request))
                    .distinct()
                    .toList();
            waiting.reversed().forEach(request -> {
                boolean _ = isProbe(request) ? forgetProbe(request) : unqueue(request);
            });
        } finally {
            lock.unlock();
        }
        waiting.forEach(request -> request.fail(new FabricException(Errno.ECANCELED, peer + " was disconnected")));
    }

    private void run() {
        try {
            while (!closed) {
                try {
                    completions.await(this, BATCH, queued > 0 ? RETRY : LONG_TIME);
                } catch (InterruptedException notOurs) {
                    // only closing ends this thread
                }
                if (queued > 0) {
                    postQueued().forEach(Request::fail);
                }
            }
            endpoint.close();
            completions.poll(this, Integer.MAX_VALUE);
        } catch (IllegalStateException domainHasClosed) {
            // and with it the queue
        } finally {
            endpoint.close();
            completions.close();
            takeAll().forEach(request -> request.fail(wasClosed()));
        }
    }

    private static FabricException wasClosed() {
        return new FabricException(Errno.ECANCELED, "the endpoint was closed");
    }

    private boolean isEndpointOpen() {
        try {
            endpoint.progress();
            return true;
        } catch (IllegalStateException e) {
            return false;
        }
    }

    /** Posts what the endpoint now takes, and returns the requests whose posts have thrown. */
    private Map<Request, RuntimeException> postQueued() {
        Map<Request, RuntimeException> failed = new LinkedHashMap<>();
        lock.lock();
        try {
            for (SequencedSet<Request> lane : lanes.values()) {
                for (; !lane.isEmpty(); count(-1)) {
                    Request first = lane.getFirst();
                    try {
                        if (!tryPost(first)) {
                            break;
                        }
                    } catch (RuntimeException e) {
                        failed.put(first, isEndpointOpen() ? e : wasClosed());
                    }
                    lane.remove(first);
                }
            }
            lanes.values().removeIf(Set::isEmpty);
            return failed;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void onCompletion(Completion done) {
        Request request = take(done.context(), true);
        if (request != null) {
            succeed(request, done);
        }
    }

    private static void succeed(Request request, Completion done) {
        request.succeed(new Result(done, request.post instanceof BytesReceive receive ? receive.bytes() : null));
    }

    @Override
    public void onError(FailedCompletion failed) {
        boolean stranger = failed.errno() == Errno.EADDRNOTAVAIL;
        Request request = take(failed.context(), stranger);
        if (request == null) {
            if (failed.context() == 0) {
                report(failed);
            }
        } else if (stranger) {
            succeed(request, failed);
        } else if (failed.errno() == Errno.ETRUNC && request.post instanceof BytesReceive receive) {
            request.fail(receive.tooLong());
        } else {
            request.fail(failed.toException());
        }
    }

    private void report(FailedCompletion failed) {
        try {
            onError.accept(failed);
        } catch (RuntimeException e) {
            new Log("io.jfabric.runtime").log(Level.ERROR, "the error handler of " + endpoint + " has thrown", e);
        }
    }

    private void log(FailedCompletion failed) {
        if (failed.errno() != Errno.ECANCELED) {
            new Log("io.jfabric.runtime").log(Level.WARNING, endpoint + ": " + failed.message());
        }
    }

    /** Returns the request that an entry ends, if any. One whose probe has found a message is queued again. */
    private @Nullable Request take(long context, boolean success) {
        lock.lock();
        try {
            Request request = posted.remove(context);
            if (request == null || !isProbe(request)) {
                return request;
            }
            if (success) {
                enqueue(request);
                return null;
            }
            stopProbing(request);
            return request;
        } finally {
            lock.unlock();
        }
    }

    private Set<Request> takeAll() {
        lock.lock();
        try {
            closed = true;
            Set<Request> all = new LinkedHashSet<>(posted.values());
            probes.stream().forEach(all::add);
            lanes.values().forEach(all::addAll);
            posted.clear();
            probes.clear();
            lanes.clear();
            queued = 0;
            room.signalAll();
            return all;
        } finally {
            lock.unlock();
        }
    }

    /** Has the thread end every request, and waits for that unless it is the caller. If it is held up, another does it. */
    void close() {
        closed = true;
        completions.signal();
        if (!Thread.currentThread().equals(thread) && !Threads.join(thread, STAGE_TIME)) {
            endpoint.close();
            Thread standIn = newThread();
            standIn.start();
            boolean _ = Threads.join(standIn, STAGE_TIME);
        }
    }
}
