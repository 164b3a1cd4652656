package io.jfabric.core;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.RemoteRegion;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** What the owner of a region makes of an access. */
public enum Verdict {
    GRANTED(null),
    NO_KEY(new Failure(Errno.ENOKEY, "the peer has no such region, or has closed it")),
    DENIED(new Failure(Errno.EACCES, "the access is outside the peer's region, misaligned, or not allowed")),
    FAULT(new Failure(Errno.EREMOTEIO, "the peer's region was closed during the access, or cannot be reached"));

    private static final Verdict[] ALL = values();

    @SuppressWarnings("ImmutableEnumChecker") // a record of an enum and a string
    private final @Nullable Failure failure;

    Verdict(@Nullable Failure failure) {
        this.failure = failure;
    }

    /** Returns the verdict with a number from a peer. Any that is not known is a fault. */
    public static Verdict of(int number) {
        return number >= 0 && number < ALL.length ? ALL[number] : FAULT;
    }

    /** Judges one range of an operation by the terms that the owner has given. */
    public static Verdict on(
            RemoteRegion terms, long flags, Datatype type, AtomicOperator operator, long offset, long count) {
        boolean inside = offset >= 0 && count >= 0 && count <= terms.byteSize() - offset;
        boolean aligned =
                (flags & Flags.ATOMIC) == 0 || (((terms.baseAddress() + offset) | count) & (type.byteSize() - 1)) == 0;
        return inside && aligned && Flags.isAllowed(flags, operator, terms) ? GRANTED : DENIED;
    }

    /** Returns the number that stands for this verdict on a wire. */
    @SuppressWarnings("EnumOrdinal") // new verdicts go last
    public int number() {
        return ordinal();
    }

    /** Returns how the initiator's operation ends, which is {@code null} for well. */
    public @Nullable Failure failure() {
        return failure;
    }
}
