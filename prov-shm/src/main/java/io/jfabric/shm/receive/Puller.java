package io.jfabric.shm.receive;

import io.jfabric.Memory;
import io.jfabric.core.Incidents;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.CallScratch;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.ProcessMemory;
import io.jfabric.shm.socket.Incoming;
import java.lang.System.Logger.Level;

/**
 * Reads a sender's ordinary memory with {@code process_vm_readv}.
 *
 * <p>A process id can be reused, so a copy counts only if the process has been seen to hold the link's token after the
 * copy, or so shortly before that the id cannot have changed hands.
 */
final class Puller {
    private static final Log LOG = new Log("io.jfabric.shm");
    private static final long PROOF_LIFE_NANOS = 10_000_000;
    private static final int PAGE = 4096;
    private static final int SLOW_DISTANCES = 31;

    private final Incoming connection;
    private final CallScratch scratch;
    private final BounceBuffer bounce;
    private boolean usable;
    private long provenAt = System.nanoTime() - PROOF_LIFE_NANOS;

    Puller(Incoming connection, CallScratch scratch, BounceBuffer bounce, boolean allowed) {
        this.bounce = bounce;
        this.connection = connection;
        this.scratch = scratch;
        usable = allowed && connection.pid() > 0;
    }

    /** Tells whether a pull is worth trying. The first one proves it. */
    boolean isUsable() {
        return usable;
    }

    /** Fills the next bytes of host buffers, and returns {@code false} if they could not all be read. */
    boolean pull(long address, IoCursor target, long count) {
        if (!usable || !isProven()) {
            return false;
        }
        for (long done = 0; done < count; ) {
            Memory memory = target.currentMemory();
            if (!memory.isAlive()) {
                throw new IllegalStateException("the memory has been closed");
            }
            long run = Math.min(count - done, target.currentRun());
            long source = address + done;
            boolean isDirect =
                    memory.isNative() && !trails(source, memory.segment().address() + target.currentOffset());
            long shift = isDirect ? 0 : source & (PAGE - 1);
            long result = isDirect
                    ? ProcessMemory.read(
                            scratch, connection.pid(), source, memory.segment(), target.currentOffset(), run)
                    : ProcessMemory.read(
                            scratch,
                            connection.pid(),
                            source,
                            bounce.bytes(),
                            shift,
                            Math.min(run, BounceBuffer.SIZE - shift));
            if (result <= 0) {
                if (result != -OsException.EFAULT) { // a bad buffer says nothing about the next one
                    giveUp((int) -result);
                }
                return false;
            }
            if (isDirect) {
                target.seek(target.position() + result);
            } else {
                target.write(bounce.bytes(), shift, result);
            }
            done += result;
        }
        return isProven();
    }

    /** The kernel's copy instruction takes three times as long on some processors if it writes just ahead of where it reads in a page. */
    private static boolean trails(long source, long target) {
        return ((target - source - 1) & (PAGE - 1)) < SLOW_DISTANCES;
    }

    private boolean isProven() {
        long now = System.nanoTime();
        if (now - provenAt < PROOF_LIFE_NANOS) {
            return true;
        }
        int errno = ProcessMemory.verify(scratch, connection.pid(), connection.tokenAddress(), connection.token());
        if (errno != 0) {
            giveUp(errno);
            return false;
        }
        provenAt = now;
        return true;
    }

    private void giveUp(int errno) {
        usable = false;
        if (errno != OsException.ESRCH && errno != OsException.EFAULT) { // those mean that the sender has gone
            String cause = new OsException("process_vm_readv", errno).getMessage();
            Incidents.fallbackTaken("process_vm_readv", String.valueOf(cause));
            LOG.log(Level.INFO, "large messages from " + connection.sender() + " are copied twice; " + cause);
        }
    }
}
