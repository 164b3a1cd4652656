package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import org.jspecify.annotations.Nullable;

/** A point-to-point call: a send, a receive or a probe, or a send and a receive together. That of the blocking calls is reused. */
final class Transmission extends Activity implements PendingRequest {
    final Status status = new Status();
    private final Scratch packedOut = new Scratch(null);
    private final Scratch packedIn = new Scratch(null);
    private final Scratch mergedIn = new Scratch(null);
    private final boolean isRequest;
    private int[] members = {};
    private @Nullable Values gapped;
    private @Nullable FabricException failure;
    private long receiveContext;
    private boolean fromAnyone;
    private boolean deserted;
    private int checks;

    Transmission(Messenger messenger, boolean isRequest) {
        super(messenger);
        this.isRequest = isRequest;
    }

    /** Sends some values, or a copy of them if they have gaps or are about to be overwritten. */
    void send(int to, long tag, Values data, boolean copies) {
        if (data.isContiguous() && !copies) {
            messenger.send(this, to, tag, data.memory(), data.byteOffset(), data.byteSize());
            return;
        }
        Memory packed = packedOut.atLeast(data.byteSize());
        data.pack(packed, 0);
        messenger.send(this, to, tag, packed, 0, data.byteSize());
    }

    /** Receives into some values, or with none probes. */
    void receive(Team team, int source, long tag, long ignore, @Nullable Values data) {
        fromAnyone = source == Communicator.ANY_SOURCE;
        int from = fromAnyone ? Messenger.ANYONE : team.members[source];
        if (fromAnyone) {
            members = team.members;
            checks = 0;
            deserted = false;
        }
        if (data == null) {
            receiveContext = messenger.probe(this, from, tag, ignore);
        } else if (data.isContiguous()) {
            receiveContext =
                    messenger.receive(this, from, tag, ignore, data.memory(), data.byteOffset(), data.byteSize());
        } else {
            gapped = data;
            receiveContext =
                    messenger.receive(this, from, tag, ignore, packedIn.atLeast(data.byteSize()), 0, data.byteSize());
        }
    }

    @Override
    void ended(Completion done) {
        if (done.is(CompletionFlag.RECEIVE)) {
            received(done);
        }
        closeIfOver();
    }

    private void received(Completion done) {
        Tags.describe(done.tag(), done.byteCount(), status);
        if (fromAnyone) {
            fromAnyone = false;
            messenger.heard(members[status.source()]);
        }
        if (gapped != null) {
            unpack(gapped, done.byteCount());
            gapped = null;
        }
    }

    /** The elements beyond a short message keep their values. */
    private void unpack(Values target, long length) {
        Memory packed = packedIn.atLeast(0);
        if (length < target.byteSize()) {
            Memory merged = mergedIn.atLeast(target.byteSize());
            target.pack(merged, 0);
            Hmem.copy(packed, 0, merged, 0, length);
            packed = merged;
        }
        target.unpack(packed, 0);
    }

    @Override
    void failed(FailedCompletion failed, int partner) {
        if (failed.errno() == Errno.ETRUNC) {
            received(failed);
        } else if (failed.is(CompletionFlag.RECEIVE)) {
            fromAnyone = false;
            gapped = null;
        }
        if (failure == null && deserted) {
            failure = new FabricException(
                    Errno.ECONNRESET,
                    "no message can come, since all other ranks of the communicator have left the job");
        } else if (failure == null) {
            failure = Messenger.meansGone(failed)
                    ? new FabricException(
                            Errno.ECONNRESET,
                            "rank " + partner + " of the job has died or left it (" + failed.message() + ")")
                    : failed.toException();
        }
        deserted = false;
        if (pending > 0 && failed.is(CompletionFlag.SEND)) {
            boolean _ = cancel(); // or the failure would wait for a message that may depend on this one
        }
        closeIfOver();
    }

    /** A receive from anyone has no peer to fail with, so after a while it has all of its possible senders watched. */
    @Override
    void check() {
        if (fromAnyone && ++checks > 1) {
            boolean allLeft = members.length > 1;
            for (int member : members) {
                allLeft &= messenger.watch(member);
            }
            deserted = allLeft && isAwaited && cancel();
        }
    }

    private void closeIfOver() {
        if (isRequest && pending == 0) {
            messenger.close(this);
        }
    }

    /** Ends the start of a request. */
    PendingRequest started() {
        closeIfOver();
        return this;
    }

    /** Waits for a blocking call, and readies this for the next. */
    void finish() {
        awaitEnd();
        FabricException thrown = failure;
        if (thrown != null) {
            failure = null;
            throw thrown;
        }
    }

    @Override
    public Status await() {
        reported = true;
        awaitEnd();
        if (failure != null) {
            throw failure;
        }
        return status;
    }

    @Override
    public boolean test() {
        if (!isOver()) {
            messenger.progress();
        }
        return isOver();
    }

    @Override
    public boolean cancel() {
        return !isOver() && receiveContext != 0 && messenger.endpoint.cancel(receiveContext);
    }
}
