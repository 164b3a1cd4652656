package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.Threading;
import io.jfabric.os.Threads;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.runtime.collective.Communicators;
import io.jfabric.runtime.collective.JobBean;
import io.jfabric.runtime.collective.Messenger;
import io.jfabric.runtime.launch.Deadline;
import io.jfabric.runtime.launch.JobSettings;
import io.jfabric.runtime.launch.Launchers;
import io.jfabric.runtime.launch.Placement;
import io.jfabric.runtime.launch.Rendezvous;
import io.jfabric.runtime.launch.SharedDirectory;
import io.jfabric.spi.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This process's membership of a parallel job. It gives the process's rank, and an endpoint that has every rank in its
 * address vector.
 *
 * {@snippet :
 * try (Job job = Job.join()) {
 *     long sum = job.world().allreduce(job.rank(), Reduction.SUM);
 * }
 * }
 *
 * <p>The ranks are the processes that a launcher has started: MPICH's {@code mpiexec}, Open MPI's {@code mpirun},
 * Slurm's {@code srun}, {@code torchrun} or {@code fabtests run}. Without a launcher, give each process
 * {@linkplain Builder#directory its rank and a shared directory}. With neither, the process forms a job with one rank.
 *
 * <p>A job on one host uses the shm provider, and any other job uses a network card or else TCP. The ranks of a host are spread over the
 * network cards that are nearest to their cores, or to the GPU that their hints {@linkplain Hints#near name}.
 *
 * <p>An uncaught exception ends every rank of a job that has several, with the exit code 1.
 */
public final class Job implements AutoCloseable {
    private static final Setting<Duration> TIMEOUT = Setting.time(
            "FI_JOB_TIMEOUT",
            ChronoUnit.SECONDS,
            Duration.ofMinutes(2),
            Duration.ofSeconds(1),
            Duration.ofDays(14),
            "The time for which a rank waits for the others to join.");
    private static final int QUEUE_SIZE = 256;

    /** How long the shutdown hooks may take after an uncaught exception. */
    private static final Duration EXIT_TIME = Duration.ofSeconds(10);

    private final Rendezvous rendezvous;
    private final Domain domain;
    private final AddressVector addresses;
    private final CompletionQueue completions;
    private final Endpoint endpoint;
    private final List<Peer> peers;
    private final Messenger messenger;
    private final Communicator world;
    private final JobBean bean;

    private final UncaughtExceptions uncaught = new UncaughtExceptions(this::endAfterException);
    private @Nullable AsyncEndpoint async;
    private volatile boolean closed;

    private Job(
            Rendezvous rendezvous,
            Domain domain,
            Placement placement,
            BiConsumer<Domain, EndpointBuilder> setUp,
            Deadline deadline) {
        RuntimeClasses.ALL.run();
        this.rendezvous = rendezvous;
        this.domain = domain;
        addresses = domain.openAddressVector();
        completions = domain.openCompletionQueue(QUEUE_SIZE);
        AddressVector ownAddresses = domain.openAddressVector();
        CompletionQueue ownCompletions = domain.openCompletionQueue(QUEUE_SIZE);

        CompletionQueue whileWaiting = domain.openCompletionQueue(1);
        EndpointBuilder builder =
                domain.endpoint().bind(addresses).bind(completions).alsoDrivenBy(whileWaiting);
        setUp.accept(domain, builder);
        endpoint = builder.enable();
        Endpoint own = domain.endpoint().bind(ownAddresses).bind(ownCompletions).enable();
        List<String> words = rendezvous.exchange(
                endpoint.address().toText() + "," + own.address().toText(), deadline);
        rendezvous.endMeeting();
        peers = insert(addresses, words, 0);
        messenger = new Messenger(
                rank(),
                domain,
                own,
                ownCompletions,
                insert(ownAddresses, words, 1),
                whileWaiting,
                placement.isCrowded(),
                this::followAbort);
        world = new Communicators(messenger, placement.hosts()).world();
        bean = new JobBean(messenger, endpoint.address());
        Monitor.add(bean);
        try {
            world.barrier(); // which proves the network, and that nobody needs the rendezvous any more
        } catch (RuntimeException e) {
            Monitor.remove(bean);
            throw e;
        }
        if (size() > 1) {
            uncaught.install();
        }
    }

    private static List<Peer> insert(AddressVector vector, List<String> words, int which) {
        return vector.insertAll(words.stream()
                .map(word -> Address.parse(word.split(",", -1)[which]))
                .toList());
    }

    /** Joins the job with the defaults of {@link Builder}. */
    public static Job join() {
        return builder().join();
    }

    /** Returns a builder, for joining a job with other than the default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the settings that joining reads from system properties and the environment. */
    public static List<Setting<?>> settings() {
        return List.of(
                JobSettings.DIRECTORY,
                JobSettings.RANK,
                JobSettings.SIZE,
                TIMEOUT,
                JobSettings.PMIX_LIBRARY,
                JobSettings.PORT,
                JobSettings.KEY);
    }

    /** Returns this process's rank in the job, from 0. */
    public int rank() {
        return rendezvous.rank();
    }

    /** Returns the number of ranks. */
    public int size() {
        return rendezvous.size();
    }

    /** Returns the peer of a rank, whose {@link Peer#index()} is that rank. */
    public Peer peer(int rank) {
        return peers.get(rank);
    }

    /**
     * Returns the application's endpoint. No collective uses it, so the application may use any tag and any context.
     */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Returns the completion queue of {@link #endpoint()}, which serves both directions. */
    public CompletionQueue completions() {
        return completions;
    }

    /** Returns the address vector of {@link #endpoint()}, which holds all ranks in rank order. */
    public AddressVector addressVector() {
        return addresses;
    }

    /** Returns the domain, for allocating memory and opening more endpoints. */
    public Domain domain() {
        return domain;
    }

    /** Returns the communicator of all ranks, for messages by rank, groups and collectives ({@code MPI_COMM_WORLD}). */
    public Communicator world() {
        return world;
    }

    /**
     * Ends every rank of the job ({@code MPI_Abort}). This process exits with {@code code}. The call does not return,
     * and runs no shutdown hook. Any thread may call it.
     */
    public void abort(int code) {
        System.out.flush();
        System.err.println("jfabric: rank " + rank() + " aborts the job with the code " + code);
        Monitor.saveRecordings(); // first, since the launcher may kill this process at once
        try {
            abortOthers(code);
        } finally {
            Runtime.getRuntime().halt(code);
        }
    }

    /** A launcher that has been told of this rank's good end takes no word back, and rank 0 may have left a star. */
    private void abortOthers(int code) {
        try {
            if (!closed) {
                rendezvous.abort(code);
            }
        } finally {
            if (size() > 1) {
                messenger.abortOthers(code);
            }
        }
    }

    private void followAbort(int code) {
        System.out.flush();
        Monitor.saveRecordings();
        try {
            if (!closed) {
                rendezvous.abort(code);
            }
        } finally {
            Runtime.getRuntime().halt(code);
        }
    }

    /** The exit has a thread of its own, since this one may be a shutdown hook, for which it would wait. */
    private void endAfterException() {
        Monitor.saveRecordings();
        try {
            abortOthers(1);
        } finally {
            Thread exit = Threads.daemon("jfabric-exit", () -> System.exit(1));
            exit.start();
            boolean _ = Threads.join(exit, EXIT_TIME);
            Runtime.getRuntime().halt(1);
        }
    }

    /**
     * Returns the job's endpoint as an {@link AsyncEndpoint}. From the first call on, its thread reads
     * {@link #completions()}, and the application must post all operations through it and none directly on
     * {@link #endpoint()}.
     *
     * @throws IllegalStateException if the job is closed
     */
    public synchronized AsyncEndpoint async() {
        if (closed) {
            throw new IllegalStateException("the job is closed");
        }
        if (async == null) {

            async = new AsyncEndpoint(endpoint, completions, AsyncEndpoint.DEFAULT_QUEUE_LIMIT);
        }
        return async;
    }

    /** Returns the {@linkplain Endpoint#dump pending work} of the application and of the collectives. */
    public String dump() {
        return this + "\napplication's " + endpoint.dump() + "\ncollectives' " + messenger.dump();
    }

    /**
     * Closes the domain and all that is in it, and tells the launcher that this rank has finished. It does not wait for
     * other ranks to do so. If they may still send to this one or access its memory, call {@link Communicator#barrier()} first.
     * Closing again does nothing.
     *
     * @throws FabricException after closing, if the ranks have made different collective calls and no call has said so
     */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        Optional<FabricException> disagreement = messenger.leave();
        Monitor.remove(bean);
        if (async != null) {
            async.close();
        }
        domain.close();
        rendezvous.close();
        uncaught.jobHasClosed();
        if (disagreement.isPresent()) {
            throw disagreement.get();
        }
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of " + size() + " on " + domain.info().fabricName();
    }

    /** The options for joining a job. Every rank should give the same hints. */
    public static final class Builder {
        private Hints hints = Hints.rdm();
        private BiConsumer<Domain, EndpointBuilder> setUp = (_, _) -> {};
        private Supplier<Rendezvous> rendezvous = Launchers::find;
        private @Nullable Duration timeout;

        private Builder() {}

        /**
         * Sets the hints for choosing the job's fabric. The job adds its own: it needs messages, tagged messages and
         * directed receives, and it takes RMA, atomics and device memory if the provider has them. Its threading is always
         * {@link Threading#SAFE}, since it has a thread of its own.
         */
        public Builder hints(Hints value) {
            hints = requireNonNull(value);
            return this;
        }

        /** Sets an action that runs before the job's endpoint is enabled. Use it to set options or bind counters. */
        public Builder endpoint(BiConsumer<Domain, EndpointBuilder> action) {
            setUp = requireNonNull(action);
            return this;
        }

        /**
         * Makes the ranks find each other through a directory that all of them can write to. Any launcher is ignored.
         * Jobs may use one directory one after another, but not at once. This takes the place of {@code FI_JOB_DIR},
         * {@code FI_JOB_RANK} and {@code FI_JOB_SIZE}.
         */
        public Builder directory(Path shared, int rank, int size) {
            if (rank < 0 || rank >= size) {
                throw new IllegalArgumentException("a job of " + size + " has no rank " + rank);
            }
            requireNonNull(shared);
            rendezvous = () -> new SharedDirectory(shared, rank, size);
            return this;
        }

        /**
         * Sets how long to wait for the other ranks, in place of {@code FI_JOB_TIMEOUT}, whose default is two minutes.
         */
        public Builder timeout(Duration value) {
            if (!value.isPositive()) {
                throw new IllegalArgumentException("the time-out must be positive, not " + value);
            }
            timeout = value;
            return this;
        }

        /**
         * Joins the job, and returns once every rank has joined.
         *
         * @throws FabricException if there is no usable fabric, or with {@link Errno#ETIMEDOUT} if some ranks have not
         *     joined in time. The message gives the reason or the missing ranks
         * @throws IllegalStateException if this process has joined its launcher's job before
         */
        public Job join() {
            Deadline deadline = new Deadline(timeout == null ? TIMEOUT.get(Map.of()) : timeout);
            Hints wanted = (hints.nearDevice().isPresent() ? hints : hints.nearCaller())
                    .threading(Threading.SAFE)
                    .atLeast(Limit.PENDING_SENDS, Messenger.PENDING_SENDS)
                    .need(Capability.MSG, Capability.TAGGED, Capability.DIRECTED_RECV)
                    .prefer(Capability.RMA, Capability.ATOMIC, Capability.HMEM)
                    .order(Ordering.SEND_AFTER_SEND);
            // After a failure it stays open, so that the launcher ends the job when this process exits.
            Rendezvous meeting = rendezvous.get();
            Placement placement = Placement.agree(meeting, wanted, deadline);
            Domain domain = Domain.open(placement.info());
            try {
                return new Job(meeting, domain, placement, setUp, deadline);
            } catch (RuntimeException e) {
                domain.close();
                throw e;
            }
        }
    }
}
