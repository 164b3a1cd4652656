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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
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

    final Thread thread;
    volatile Consumer<FailedCompletion> onError = this::log;
    private final Endpoint endpoint;
    private final CompletionQueue completions;
    private final int queueLimit;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition room = lock.newCondition();
    private final Map<Long, Request> posted = new HashMap<>();
    private final Map<Object, SequencedSet<Request>> lanes = new HashMap<>();

    /** The posted requests that wait for a probe. */
    private final Set<Request> probes = new HashSet<>();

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
        return Thread.ofPlatform()
                .name("jfabric-async")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::run);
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
            if (!lanes.containsKey(lane) && tryPost(request)) {
                return request;
            }
            if (queued >= limit && !hasClaimed(request)) {
                return null;
            }
            lanes.computeIfAbsent(lane, _ -> new LinkedHashSet<>()).add(request);
            count(1);
            if (queued == 1) {
                completions.signal();
            }
            return request;
        } finally {
            lock.unlock();
        }
    }

    /** The same, waiting for room. */
    Request put(Object lane, AsyncEndpoint.Post post) throws InterruptedException {
        lock.lockInterruptibly();
        try {
            Request request;
            while ((request = offer(lane, post)) == null) {
                room.await();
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
        boolean accepted = request.post.tryOn(endpoint, request.context);
        if (accepted) {
            posted.put(request.context, request);
            if (request.post instanceof BytesReceive && !hasClaimed(request)) {
                probes.add(request);
            }
        }
        return accepted;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the lock
    private void count(int change) {
        queued += change;
        if (change < 0) {
            room.signal();
        }
    }

    /** Takes a request back, and tells whether that could be done. */
    boolean withdraw(Request request) {
        lock.lock();
        try {
            if (hasClaimed(request) || !(unqueue(request) || unpost(request))) {
                return false;
            }
            if (request.post instanceof ReplyReceive reply) {
                sink(request.lane, reply);
            }
            return true;
        } catch (IllegalStateException endpointHasClosed) {
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** Such a request must run to its end, or its message would be lost. */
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
    private boolean unpost(Request request) {
        return posted.containsKey(request.context)
                && (endpoint.cancel(request.context) || request.post instanceof BytesReceive)
                && forget(request.context) != null;
    }

    private @Nullable Request forget(long context) {
        Request request = posted.remove(context);
        probes.remove(request);
        return request;
    }

    private void sink(Object lane, ReplyReceive reply) {
        try {
            var _ = offer(lane, reply.sink(), Integer.MAX_VALUE);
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
            Stream<Request> probing = probes.stream();
            waiting = Stream.concat(probing, lanes.values().stream().flatMap(Set::stream))
                    .filter(request ->
                            peer.equals(request.post instanceof Receive receive ? receive.from() : request.lane)
                                    && !hasClaimed(request))
                    .toList();
            for (Request request : waiting) {
                if (!unqueue(request)) {
                    var _ = forget(request.context);
                }
            }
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
                for (; !lane.isEmpty(); lane.removeFirst(), count(-1)) {
                    try {
                        if (!tryPost(lane.getFirst())) {
                            break;
                        }
                    } catch (RuntimeException e) {
                        failed.put(lane.getFirst(), isEndpointOpen() ? e : wasClosed());
                    }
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
            Request request = forget(context);
            if (request == null
                    || !success
                    || !(request.post instanceof BytesReceive receive)
                    || receive.bytes() != null) {
                return request;
            }
            lanes.computeIfAbsent(request.lane, _ -> new LinkedHashSet<>()).add(request);
            count(1);
            return null;
        } finally {
            lock.unlock();
        }
    }

    private List<Request> takeAll() {
        lock.lock();
        try {
            closed = true;
            List<Request> all = new ArrayList<>(posted.values());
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
