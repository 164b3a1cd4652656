package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import io.jfabric.os.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A job whose ranks meet in a directory, which may still hold the files of an earlier one.
 *
 * <pre>
 * roster-ROUND       by rank 0    CALL SIZE, and then a line RANK TOKEN WORD for each answer so far
 * answer-ROUND-RANK  by RANK      CALL TOKEN WORD
 * claim-RANK         by RANK      see {@link RankClaim}
 * abort-CALL         by any    the exit code, for which a thread of each rank looks once a second
 * </pre>
 *
 * Each rank has a random token, and rank 0's is the call. Rank 0 takes only answers to its call, and a rank takes only
 * a roster that has its token, so nothing stale is ever believed. Files appear whole, by renaming.
 */
public final class SharedDirectory extends Rendezvous {
    private static final Duration ABORT_PERIOD = Duration.ofSeconds(1);
    private static final long FIRST_PAUSE_NANOS = 500_000;
    private static final long LONGEST_PAUSE_NANOS = 100_000_000;

    private final Path directory;
    private final String token = Long.toHexString(Linux.randomLong());
    private final Set<Path> written = new HashSet<>();
    private final Map<Integer, String> words = new TreeMap<>();
    private String answered = "";
    private @Nullable RankClaim claim;
    private @Nullable UserPrincipal user;
    private @Nullable Thread watcher;
    private volatile @Nullable Path abortFile;

    /** Checks the arguments, and touches no file yet. */
    public SharedDirectory(Path directory, int rank, int size) {
        super(rank, size);
        this.directory = directory;
    }

    @Override
    List<String> exchange(int round, String word, Deadline deadline) {
        Path roster = directory.resolve("roster-" + round);
        StringBuilder lines = new StringBuilder(token + " " + size + "\n0 " + token + " " + word + "\n");
        words.clear();
        words.put(rank, word);
        answered = "";
        try {
            Files.createDirectories(directory);
            RankClaim held = claim == null ? new RankClaim(directory, rank) : claim;
            claim = held;
            if (rank == 0) {
                write(roster, lines.toString());
            }
            for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(pause + pause / 4, LONGEST_PAUSE_NANOS)) {
                if (rank != 0) {
                    answer(read(roster), round, word);
                } else if (collect(round, lines)) {
                    write(roster, lines.toString());
                }
                held.check();
                if (words.size() == size) {
                    return List.copyOf(words.values());
                }
                if (deadline.hasPassed()) {
                    throw deadline.missed(size, other -> words.containsKey(0) ? !words.containsKey(other) : other == 0);
                }
                LockSupport.parkNanos(pause);
            }
        } catch (IOException e) {
            release();
            throw new FabricException(Errno.EACCES, "the job's directory cannot be used: " + e, e);
        } catch (FabricException e) {
            release();
            throw e;
        }
    }

    /** Adds the new answers to the roster, and tells whether there were any. */
    private boolean collect(int round, StringBuilder lines) throws IOException {
        int before = words.size();
        for (int other = 1; other < size; other++) {
            for (String[] answer : words.containsKey(other) ? List.<String[]>of() : read(answerFile(round, other))) {
                if (answer.length == 3 && answer[0].equals(token)) {
                    words.put(other, answer[2]);
                    lines.append(other + " " + answer[1] + " " + answer[2] + "\n");
                }
            }
        }
        return words.size() > before;
    }

    private void answer(List<String[]> roster, int round, String word) throws IOException {
        if (roster.isEmpty() || roster.getFirst().length != 2) {
            return;
        }
        String[] heading = roster.getFirst();
        if (!heading[0].equals(answered)) {
            answered = heading[0];
            write(answerFile(round, rank), answered + " " + token + " " + word + "\n");
        }
        List<String[]> entries = roster.stream()
                .filter(line -> line.length == 3 && line[0].matches("\\d{1,9}"))
                .toList();
        if (entries.stream().anyMatch(entry -> entry[1].equals(token))) {
            if (!heading[1].equals(Integer.toString(size))) {
                throw sizesDiffer(Integer.parseInt(heading[1]), rank, size);
            }
            entries.forEach(entry -> words.put(Integer.valueOf(entry[0]), entry[2]));
        }
    }

    private Path answerFile(int round, int of) {
        return directory.resolve("answer-" + round + "-" + of);
    }

    /** Anyone else who can write to the directory could otherwise take a rank's place. */
    private List<String[]> read(Path file) throws IOException {
        try {
            if (user == null) {
                Path own = Files.createTempFile(directory, "draft", "");
                user = Files.getOwner(own);
                Files.delete(own);
            }
            if (!Files.getOwner(file, LinkOption.NOFOLLOW_LINKS).equals(user)) {
                throw new IOException(file + " belongs to another user");
            }
            return new String(Files.readAllBytes(file), US_ASCII)
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .toList();
        } catch (NoSuchFileException notYet) {
            return List.of();
        }
    }

    /** A temporary file is its owner's alone, as the secrets in addresses need. */
    private void write(Path file, String text) throws IOException {
        Path draft = Files.writeString(Files.createTempFile(directory, "draft", ""), text);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        written.add(file);
    }

    private void release() {
        try (RankClaim _ = claim) {
            claim = null;
        } catch (IOException e) {
            // a file that stays does no harm
        }
    }

    @Override
    public void endMeeting() {
        release();
        Path file = directory.resolve("abort-" + (rank == 0 ? token : answered));
        abortFile = file;
        watcher = Threads.daemon("jfabric-abort", () -> {
            try {
                while (!Files.exists(file)) {
                    Thread.sleep(ABORT_PERIOD);
                }
                Runtime.getRuntime().halt(Integer.parseInt(Files.readString(file)));
            } catch (InterruptedException | IOException closed) {
                // the job has ended here
            }
        });
        watcher.start();
    }

    @Override
    public void abort(int code) {
        try {
            write(requireNonNull(abortFile), Integer.toString(code));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (watcher != null) {
            watcher.interrupt();
        }
        written.forEach(file -> {
            boolean _ = file.toFile().delete(); // one that stays does no harm
        });
        written.clear();
    }
}
