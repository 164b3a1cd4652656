package io.jfabric.core.discovery;

import static io.jfabric.Capability.ATOMIC;
import static io.jfabric.Capability.AV_USER_ID;
import static io.jfabric.Capability.DIRECTED_RECV;
import static io.jfabric.Capability.FENCE;
import static io.jfabric.Capability.HMEM;
import static io.jfabric.Capability.LOCAL_COMM;
import static io.jfabric.Capability.MSG;
import static io.jfabric.Capability.MULTI_RECV;
import static io.jfabric.Capability.READ;
import static io.jfabric.Capability.RECV;
import static io.jfabric.Capability.REMOTE_COMM;
import static io.jfabric.Capability.REMOTE_READ;
import static io.jfabric.Capability.REMOTE_WRITE;
import static io.jfabric.Capability.RMA;
import static io.jfabric.Capability.RMA_EVENT;
import static io.jfabric.Capability.SEND;
import static io.jfabric.Capability.SOURCE;
import static io.jfabric.Capability.SOURCE_ERR;
import static io.jfabric.Capability.TAGGED;
import static io.jfabric.Capability.WRITE;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.Threading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** libfabric's rules for narrowing a provider's offer to what the hints ask for. */
public final class HintMatcher {
    private static final Set<Capability> PRIMARY =
            EnumSet.of(MSG, TAGGED, RMA, ATOMIC, DIRECTED_RECV, HMEM, AV_USER_ID);
    private static final Set<Capability> MESSAGING = EnumSet.of(MSG, TAGGED);
    private static final Set<Capability> REMOTE_ACCESS = EnumSet.of(RMA, ATOMIC);
    private static final Set<Capability> MESSAGING_MODIFIERS = EnumSet.of(SEND, RECV);
    private static final Set<Capability> ACCESS_MODIFIERS = EnumSet.of(READ, WRITE, REMOTE_READ, REMOTE_WRITE);

    /** The secondary capabilities that cost nothing and change nothing, and so are reported unasked. */
    private static final Set<Capability> FREE = EnumSet.of(SOURCE, MULTI_RECV, FENCE, LOCAL_COMM, REMOTE_COMM);

    private HintMatcher() {}

    /**
     * Returns the part of an offer that the hints ask for. The offer's threading and progress are the most that the
     * provider can do.
     *
     * @param resolver turns the hints' source and destination into addresses
     * @throws FabricException with {@link Errno#ENODATA} and every reason, if the offer falls short
     */
    public static Info match(Info offer, Hints hints, Function<ServiceName, Address> resolver) {
        checkConsistent(hints);
        List<String> reasons = shortfalls(offer, hints);
        if (!reasons.isEmpty()) {
            throw new FabricException(Errno.ENODATA, String.join(", and ", reasons));
        }
        return offer.toBuilder()
                .capabilities(enabled(offer.capabilities(), hints))
                .threading(hints.threading())
                .progress(hints.progress())
                .settings(hints.settings())
                .source(hints.source().map(resolver).orElse(null))
                .destination(hints.destination().map(resolver).orElse(null))
                .build();
    }

    private static void checkConsistent(Hints hints) {
        Set<Capability> asked = union(hints.needed(), hints.preferred());
        if (hints.needed().contains(SOURCE_ERR) && !asked.contains(SOURCE)) {
            throw new IllegalArgumentException("SOURCE_ERR needs SOURCE");
        }
        boolean accessesMemory = !Collections.disjoint(asked, REMOTE_ACCESS);
        for (Capability capability : hints.needed()) {
            if (!accessesMemory && (capability == RMA_EVENT || ACCESS_MODIFIERS.contains(capability))) {
                throw new IllegalArgumentException(capability + " needs RMA or ATOMIC");
            }
        }
    }

    private static List<String> shortfalls(Info offer, Hints hints) {
        List<String> reasons = new ArrayList<>();
        checkName(reasons, "fabric", offer.fabricName(), hints.fabricName());
        checkName(reasons, "domain", offer.domainName(), hints.domainName());
        checkSubset(reasons, "lacks ", hints.needed(), offer.capabilities());
        checkSubset(reasons, "does not keep the order ", hints.ordering(), offer.ordering());
        checkSubset(reasons, "needs the application to tolerate ", offer.modes(), hints.tolerated());
        if (hints.threading() == Threading.SAFE && offer.threading() != Threading.SAFE) {
            reasons.add("is not thread-safe");
        }
        if (hints.progress() == Progress.AUTO && offer.progress() != Progress.AUTO) {
            reasons.add("has no automatic progress");
        }
        for (Limit limit : Limit.values()) {
            if (offer.limit(limit) < hints.minimum(limit)) {
                reasons.add("its " + limit + " is " + offer.limit(limit) + ", less than " + hints.minimum(limit));
            }
        }
        return reasons;
    }

    private static void checkName(List<String> reasons, String what, String offered, Optional<String> wanted) {
        if (wanted.isPresent() && !wanted.get().equalsIgnoreCase(offered)) {
            reasons.add("its " + what + " is '" + offered + "', not '" + wanted.get() + "'");
        }
    }

    private static <E extends Enum<E>> void checkSubset(List<String> reasons, String lead, Set<E> part, Set<E> whole) {
        List<String> missing =
                part.stream().filter(e -> !whole.contains(e)).map(Enum::name).toList();
        if (!missing.isEmpty()) {
            reasons.add(lead + String.join(", ", missing));
        }
    }

    private static Set<Capability> enabled(Set<Capability> offered, Hints hints) {
        Set<Capability> enabled = union(hints.needed(), hints.preferred());
        if (Collections.disjoint(hints.needed(), PRIMARY)) {
            enabled.addAll(PRIMARY);
        } else if (Collections.disjoint(enabled, union(MESSAGING, REMOTE_ACCESS))) {
            enabled.addAll(union(MESSAGING, REMOTE_ACCESS)); // HMEM alone, say, would leave no operation to post
        }
        enabled.addAll(FREE);
        enabled.retainAll(offered);
        addDirections(enabled, hints, MESSAGING, MESSAGING_MODIFIERS);
        addDirections(enabled, hints, REMOTE_ACCESS, ACCESS_MODIFIERS);
        enabled.retainAll(offered);
        return enabled;
    }

    private static void addDirections(
            Set<Capability> enabled, Hints hints, Set<Capability> family, Set<Capability> modifiers) {
        if (!Collections.disjoint(enabled, family) && Collections.disjoint(hints.needed(), modifiers)) {
            enabled.addAll(modifiers);
        }
    }

    private static Set<Capability> union(Set<Capability> first, Set<Capability> second) {
        Set<Capability> both = EnumSet.noneOf(Capability.class);
        both.addAll(first);
        both.addAll(second);
        return both;
    }
}
