package io.jfabric.core.matching;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.Completion;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Flags;
import io.jfabric.core.Inlet;
import io.jfabric.core.credit.DefaultCreditAccount;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.core.peer.TablePeer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The short path of matching. It handles plain success, and leaves any other case untouched for the {@link Matcher}. */
final class DefaultInlet extends Inlet {
    private final DefaultCreditAccount account;
    private final DefaultPeerState sender;
    private final PostedReceives tagged;
    private final PostedReceives untagged;
    private final OperationPool operations;
    private final CompletionWriter writer;

    DefaultInlet(
            DefaultCreditAccount account,
            PostedReceives tagged,
            PostedReceives untagged,
            OperationPool operations,
            CompletionWriter writer) {
        this.account = account;
        this.tagged = tagged;
        this.untagged = untagged;
        this.operations = operations;
        this.writer = writer;
        sender = account.sender;
    }

    /** This returns a {@link PooledOperation}, which the caller must {@linkplain PooledOperation#handTo hand over}. */
    @Override
    public @Nullable Completion tryDeliver(
            long flags, long tag, long data, MemorySegment bytes, long offset, int size) {
        PostedReceives posted = (flags & Flags.TAGGED) != 0 ? tagged : untagged;
        PooledOperation receive = posted.findInLine(tag, sender);
        if (receive == null || !account.covers(CreditAccount.cost(size))) {
            return null;
        }
        TablePeer source = sender.entry();
        if (source == null && !writer.acceptsSource(null)) {
            return null;
        }
        boolean filled = size == Long.BYTES && receive.tryFillWord(bytes.get(JAVA_LONG_UNALIGNED, offset));
        if (!filled && !receive.tryFill(bytes, offset, size)) {
            return null;
        }
        posted.advance();
        receive.match(flags, tag, data, size);
        receive.lend(source);
        if (receive.peer != null) {
            operations.detach(receive);
        }
        writer.count(Flags.RECEIVE, true);
        account.passed(CreditAccount.cost(size));
        return receive;
    }
}
