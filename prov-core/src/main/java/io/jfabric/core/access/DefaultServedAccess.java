package io.jfabric.core.access;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.RemoteAccess;
import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.TransportHost.Share;
import io.jfabric.core.Verdict;
import io.jfabric.core.atomic.Arithmetic;
import io.jfabric.core.atomic.AtomicVector;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.region.ShareTable;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Checks a peer's access against what the endpoint has shared, and runs it. */
public final class DefaultServedAccess implements ServedAccess {
    private final IoCursor memory = new IoCursor();

    private final ShareTable shares;
    private final CompletionWriter writer;
    private final AccessOrder order;
    private final AtomicVector vector;
    private long flags;
    private Datatype type = Datatype.UINT64;
    private AtomicOperator operator = AtomicOperator.READ;
    private long byteCount;
    private Verdict verdict = Verdict.GRANTED;

    /** Makes an access that has not begun. */
    public DefaultServedAccess(ShareTable shares, CompletionWriter writer, AccessOrder order, AtomicVector vector) {
        this.shares = shares;
        this.writer = writer;
        this.order = order;
        this.vector = vector;
    }

    @Override
    public boolean tryWhole(long kind, long key, long offset, MemorySegment bytes, long at, long count) {
        Share share = shares.find(key);
        if (share == null || !share.terms().allows(kind == Flags.READ ? RemoteAccess.READ : RemoteAccess.WRITE)) {
            return false;
        }
        Region region = share.region();
        if (!region.isAlive() || offset < 0 || count > region.byteSize() - offset) {
            return false;
        }
        try {
            if (kind == Flags.READ) {
                order.beforeRead();
                IoCursor.read(region, offset, bytes, at, count);
            } else {
                order.beforeWrite();
                IoCursor.write(bytes, at, region, offset, count);
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return false;
        }
        writer.count(kind == Flags.READ ? Flags.REMOTE_READ : Flags.REMOTE_WRITE, true);
        return true;
    }

    @Override
    public IoCursor memory() {
        return memory;
    }

    @Override
    public void begin(long kind, int typeNumber, int operatorNumber) {
        flags = kind;
        byteCount = 0;
        memory.clear();
        judge(Verdict.GRANTED);
        if ((kind & (Flags.READ | Flags.ATOMIC)) != 0) {
            order.beforeRead();
        }
        if ((kind & (Flags.WRITE | Flags.ATOMIC)) != 0) {
            order.beforeWrite();
        }
        if ((kind & Flags.ATOMIC) != 0) {
            type = Objects.requireNonNullElse(Arithmetic.type(typeNumber), type);
            operator = Objects.requireNonNullElse(Arithmetic.operator(operatorNumber), operator);
            if (OneSided.number(type) != typeNumber
                    || OneSided.number(operator) != operatorNumber
                    || !Arithmetic.isValid(Flags.form(kind), type, operator)) {
                judge(Verdict.DENIED);
            }
        }
    }

    @Override
    public void add(long key, long start, long count, boolean absolute) {
        byteCount += count;
        if (verdict != Verdict.GRANTED) {
            return;
        }
        Share share = shares.find(key);
        if (share == null || !share.region().isAlive()) {
            judge(Verdict.NO_KEY);
            return;
        }
        long offset = absolute ? start - share.terms().baseAddress() : start;
        judge(Verdict.on(share.terms(), flags, type, operator, offset, count));
        if (verdict == Verdict.GRANTED) {
            memory.add(share.region(), offset, count);
        }
    }

    private void judge(Verdict next) {
        if (verdict != next) { // storing a reference can cost the collector's barrier a full fence
            verdict = next;
        }
    }

    @Override
    public Verdict verdict() {
        return verdict;
    }

    @Override
    public long byteCount() {
        return byteCount;
    }

    @Override
    public void fail() {
        if (verdict == Verdict.GRANTED) {
            verdict = Verdict.FAULT;
        }
    }

    @Override
    public void copy(MemorySegment bytes, long offset, long count) {
        boolean reads = (flags & Flags.READ) != 0;
        if (!reads) {
            order.beforeWrite();
        }
        if (verdict == Verdict.GRANTED
                && Failures.ofCopy(reads ? Copy.READ : Copy.WRITE, memory, bytes, offset, count) != null) {
            fail();
        }
    }

    @Override
    public void apply(MemorySegment values, long offset) {
        if (byteCount > OneSided.MAX_ATOMIC_BYTES) {
            fail();
        }
        vector.start(type, operator, values, offset, (flags & Flags.COMPARE) != 0 ? byteCount : 0);
        try {
            for (int i = 0; i < memory.bufferCount() && verdict == Verdict.GRANTED; i++) {
                Region region = (Region) memory.memory(i);
                vector.applyTo(region, region.words(), memory.byteOffset(i), memory.byteCount(i));
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fail();
        }
    }

    @Override
    public void end(PeerState initiator, long data) {
        if ((flags & Flags.WRITE) != 0) {
            order.beforeWrite(); // a read may have been fenced since the start, ahead of bytes that the transport moved
        }
        if (verdict == Verdict.GRANTED || verdict == Verdict.FAULT) {
            writer.served(flags, byteCount, data, (DefaultPeerState) initiator, verdict == Verdict.GRANTED);
        }
        memory.clear();
    }
}
