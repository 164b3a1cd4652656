package io.jfabric;

import static java.util.Objects.requireNonNull;

import io.jfabric.spi.Setting;
import java.io.Serializable;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What an application asks of a provider (the {@code hints}, {@code node} and {@code service} of {@code fi_getinfo}).
 *
 * <p>Hints are immutable: each method that takes arguments returns a changed copy, as in
 * {@code Hints.rdm().need(TAGGED).prefer(HMEM)}.
 */
@SuppressWarnings("serial") // its sets and maps are the JDK's own
public final class Hints implements Serializable {
    private static final long serialVersionUID = 1;

    // Not final so that a copy can be changed, which happens only before it is returned.
    private Set<Capability> needed = Set.of();
    private Set<Capability> preferred = Set.of();
    private Set<Mode> tolerated = Set.of();
    private Set<Ordering> ordering = Set.of();
    private Map<Limit, Long> minimums = Map.of();
    private Map<String, String> settings = Map.of();
    private Threading threading = Threading.SAFE;
    private Progress progress = Progress.MANUAL;
    private @Nullable String providerName;
    private @Nullable String fabricName;
    private @Nullable String domainName;
    private @Nullable ServiceName source;
    private @Nullable ServiceName destination;
    private boolean onCard;
    private boolean nearCaller;
    private @Nullable DeviceId nearDevice;

    private Hints() {}

    /** Returns hints that any provider of reliable, connectionless endpoints meets ({@code FI_EP_RDM}). */
    public static Hints rdm() {
        return new Hints();
    }

    /** Adds capabilities without which a provider does not match. */
    public Hints need(Capability... capabilities) {
        return with(copy -> copy.needed = union(needed, capabilities));
    }

    /** Adds capabilities that are enabled where they exist. Providers that have more of them come first. */
    public Hints prefer(Capability... capabilities) {
        return with(copy -> copy.preferred = union(preferred, capabilities));
    }

    /** Adds duties that the application accepts. */
    public Hints tolerate(Mode... modes) {
        return with(copy -> copy.tolerated = union(tolerated, modes));
    }

    /** Adds orders that a provider must keep. */
    public Hints order(Ordering... orders) {
        return with(copy -> copy.ordering = union(ordering, orders));
    }

    /** Asks that a limit be no lower than {@code minimum}. */
    public Hints atLeast(Limit limit, long minimum) {
        if (minimum < 0) {
            throw new IllegalArgumentException("the minimum of " + limit + " is negative: " + minimum);
        }
        return with(copy -> copy.minimums = plus(minimums, limit, minimum));
    }

    /**
     * Gives a setting its value, ahead of the system property and the environment. {@link Fabric#settings()} lists
     * the names; discovery refuses any other.
     */
    public Hints set(String name, String value) {
        return with(copy -> copy.settings = plus(settings, Setting.canonicalName(name), value));
    }

    /** Chooses who keeps threads apart. The default is {@link Threading#SAFE}. */
    public Hints threading(Threading level) {
        return with(copy -> copy.threading = requireNonNull(level));
    }

    /** Returns the threading level. */
    public Threading threading() {
        return threading;
    }

    /** Chooses what moves operations forward. The default is {@link Progress#MANUAL}. */
    public Hints progress(Progress model) {
        return with(copy -> copy.progress = requireNonNull(model));
    }

    /** Returns the progress model. */
    public Progress progress() {
        return progress;
    }

    /** Accepts only the named provider. Like {@code FI_PROVIDER}, this may be a list, or {@code ^} and a list. */
    public Hints provider(String name) {
        return with(copy -> copy.providerName = name.strip());
    }

    /** Accepts only the named fabric. */
    public Hints fabric(String name) {
        return with(copy -> copy.fabricName = name.strip());
    }

    /** Accepts only the named domain. */
    public Hints domain(String name) {
        return with(copy -> copy.domainName = name.strip());
    }

    /** Accepts only domains on network cards, of any provider. Those are the ones that have a {@link Info#nic()}. */
    public Hints onCard() {
        return with(copy -> copy.onCard = true);
    }

    /** Tells whether only network cards are accepted. */
    public boolean isOnCard() {
        return onCard;
    }

    /** Names the local endpoint, as a server does ({@code FI_SOURCE}). See {@link Info#source()}. */
    public Hints source(ServiceName name) {
        return with(copy -> copy.source = requireNonNull(name));
    }

    /** Returns the local endpoint's name, if it is to have one. */
    public Optional<ServiceName> source() {
        return Optional.ofNullable(source);
    }

    /** Names a peer to be reached, as a client does. See {@link Info#destination()}. */
    public Hints destination(ServiceName name) {
        return with(copy -> copy.destination = requireNonNull(name));
    }

    /** Returns the name of the peer to be reached, if any. */
    public Optional<ServiceName> destination() {
        return Optional.ofNullable(destination);
    }

    /**
     * Lists first the network cards that are nearest to the cores on which the thread that asks may run. For a thread that may run
     * anywhere, all cards are equally near. This replaces {@link #near}.
     */
    public Hints nearCaller() {
        return with(copy -> {
            copy.nearCaller = true;
            copy.nearDevice = null;
        });
    }

    /** Tells whether cards are ranked by their nearness to the calling thread. */
    public boolean isNearCaller() {
        return nearCaller;
    }

    /** Lists first the network cards that are nearest to a GPU. This replaces {@link #nearCaller()}. */
    public Hints near(DeviceId device) {
        return with(copy -> {
            copy.nearCaller = false;
            copy.nearDevice = requireNonNull(device);
        });
    }

    /** Returns the GPU by whose nearness cards are ranked, if any. */
    public Optional<DeviceId> nearDevice() {
        return Optional.ofNullable(nearDevice);
    }

    /** Returns the capabilities that are needed. */
    public Set<Capability> needed() {
        return needed;
    }

    /** Returns the capabilities that are preferred. */
    public Set<Capability> preferred() {
        return preferred;
    }

    /** Returns the modes that are tolerated. */
    public Set<Mode> tolerated() {
        return tolerated;
    }

    /** Returns the orders that are needed. */
    public Set<Ordering> ordering() {
        return ordering;
    }

    /** Returns the lowest acceptable value of a limit, which is 0 unless one was asked for. */
    public long minimum(Limit limit) {
        return minimums.getOrDefault(limit, 0L);
    }

    /** Returns the settings given in code, by the names of their environment variables. */
    public Map<String, String> settings() {
        return settings;
    }

    /** Returns the provider asked for, if any. */
    public Optional<String> providerName() {
        return Optional.ofNullable(providerName);
    }

    /** Returns the fabric asked for, if any. */
    public Optional<String> fabricName() {
        return Optional.ofNullable(fabricName);
    }

    /** Returns the domain asked for, if any. */
    public Optional<String> domainName() {
        return Optional.ofNullable(domainName);
    }

    private Hints with(Consumer<Hints> change) {
        Hints copy = new Hints();
        copy.needed = needed;
        copy.preferred = preferred;
        copy.tolerated = tolerated;
        copy.ordering = ordering;
        copy.minimums = minimums;
        copy.settings = settings;
        copy.threading = threading;
        copy.progress = progress;
        copy.providerName = providerName;
        copy.fabricName = fabricName;
        copy.domainName = domainName;
        copy.source = source;
        copy.destination = destination;
        copy.onCard = onCard;
        copy.nearCaller = nearCaller;
        copy.nearDevice = nearDevice;
        change.accept(copy);
        VarHandle.storeStoreFence(); // what final fields would give: safe to share through a data race
        return copy;
    }

    private static <E extends Enum<E>> Set<E> union(Set<E> old, E[] more) {
        Set<E> all = new TreeSet<>(old);
        Collections.addAll(all, more);
        return Collections.unmodifiableSet(all);
    }

    private static <K, V> Map<K, V> plus(Map<K, V> old, K key, V value) {
        Map<K, V> all = new HashMap<>(old);
        all.put(key, value);
        return Map.copyOf(all);
    }

    @Override
    public String toString() {
        return "Hints[need " + needed + ", prefer " + preferred + ", " + threading + ", " + progress + "]";
    }
}
