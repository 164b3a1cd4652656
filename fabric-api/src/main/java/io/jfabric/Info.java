package io.jfabric;

import static java.util.Objects.requireNonNull;

import io.jfabric.spi.Provider;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One result of discovery: a domain that satisfies the {@link Hints}, and the attributes that its endpoints will have
 * ({@code struct fi_info}). Get one from {@link Fabric}, and pass it to {@link Domain#open}. It is immutable.
 */
@SuppressWarnings("AvoidCommonTypeNames") // ProcessHandle.Info is nested, and never imported implicitly
public final class Info {
    /** A copy that nothing else has, and that never changes. */
    private final Builder own;

    private Info(Builder builder) {
        own = builder.copy();
    }

    /** Returns a builder for a new {@code Info}. This is for providers; applications get theirs from {@link Fabric}. */
    public static Builder builder(Provider provider, String fabricName, String domainName) {
        return new Builder(provider, fabricName, domainName);
    }

    /** Returns a builder that starts with this object's attributes. This is for providers. */
    public Builder toBuilder() {
        return own.copy();
    }

    Provider provider() {
        return own.provider;
    }

    /** Returns the provider's name. */
    public String providerName() {
        return own.provider.name();
    }

    /** Returns the name of the network. Endpoints can talk only within one fabric. */
    public String fabricName() {
        return own.fabricName;
    }

    /** Returns the name of the domain, such as that of a network card. */
    public String domainName() {
        return own.domainName;
    }

    /** Returns the network card of the domain, if it has one. */
    public Optional<Nic> nic() {
        return Optional.ofNullable(own.nic);
    }

    /** Returns the capabilities that the domain's endpoints have. */
    public Set<Capability> capabilities() {
        return own.capabilities;
    }

    /** Tells whether endpoints have a capability. Use this to check for one that the hints only preferred. */
    public boolean has(Capability capability) {
        return own.capabilities.contains(capability);
    }

    /** Returns the requirements that the provider places on the application. */
    public Set<Mode> modes() {
        return own.modes;
    }

    /** Returns the ordering guarantees that the provider gives. */
    public Set<Ordering> ordering() {
        return own.ordering;
    }

    /** Returns the value of a limit, which is 0 for a feature that the provider lacks. */
    public long limit(Limit limit) {
        return own.limits.getOrDefault(limit, 0L);
    }

    /**
     * Returns the transfer sizes above which the provider switches to another protocol, in ascending order. They affect
     * only speed.
     */
    public List<Long> boundaries() {
        return own.boundaries;
    }

    /**
     * Returns the settings that the {@link Hints} gave, as opposed to those from system properties or the environment.
     */
    public Map<String, String> settings() {
        return own.settings;
    }

    /** Returns the threading level, which says whether the application must serialize its calls. */
    public Threading threading() {
        return own.threading;
    }

    /** Returns the progress model, which says whether the application must drive progress. */
    public Progress progress() {
        return own.progress;
    }

    /** Returns the address of {@link Hints#source()}, which an endpoint takes unless it is given another. */
    public Optional<Address> source() {
        return Optional.ofNullable(own.source);
    }

    /** Returns the address of {@link Hints#destination()}, ready to be inserted in an address vector. */
    public Optional<Address> destination() {
        return Optional.ofNullable(own.destination);
    }

    @Override
    public String toString() {
        return "Info[provider " + providerName() + ", fabric " + own.fabricName + ", domain " + own.domainName + ", "
                + own.capabilities + "]";
    }

    /** Collects the attributes of an {@link Info}. Each method replaces the attribute of its name. */
    public static final class Builder {
        private final Provider provider;
        private final String fabricName;
        private final String domainName;
        private final Map<Limit, Long> limits = new EnumMap<>(Limit.class);
        private Set<Capability> capabilities = Set.of();
        private Set<Mode> modes = Set.of();
        private Set<Ordering> ordering = Set.of();
        private List<Long> boundaries = List.of();
        private Map<String, String> settings = Map.of();
        private Threading threading = Threading.SAFE;
        private Progress progress = Progress.MANUAL;
        private @Nullable Address source;
        private @Nullable Address destination;
        private @Nullable Nic nic;

        private Builder(Provider provider, String fabricName, String domainName) {
            this.provider = requireNonNull(provider);
            this.fabricName = requireNonNull(fabricName);
            this.domainName = requireNonNull(domainName);
        }

        /** Sets the capabilities. */
        public Builder capabilities(Set<Capability> value) {
            capabilities = sortedCopy(value);
            return this;
        }

        /** Sets the modes. */
        public Builder modes(Set<Mode> value) {
            modes = sortedCopy(value);
            return this;
        }

        /** Sets the ordering guarantees. */
        public Builder ordering(Set<Ordering> value) {
            ordering = sortedCopy(value);
            return this;
        }

        /** Sets one limit. */
        public Builder limit(Limit limit, long value) {
            limits.put(limit, value);
            return this;
        }

        /** Sets the transfer sizes above which the provider switches to another protocol. */
        public Builder boundaries(List<Long> value) {
            boundaries = List.copyOf(new TreeSet<>(value));
            return this;
        }

        /** Sets the settings that the hints gave. */
        public Builder settings(Map<String, String> value) {
            settings = Map.copyOf(value);
            return this;
        }

        /** Sets the threading level. */
        public Builder threading(Threading value) {
            threading = requireNonNull(value);
            return this;
        }

        /** Sets the progress model. */
        public Builder progress(Progress value) {
            progress = requireNonNull(value);
            return this;
        }

        /** Sets the local endpoint's address. */
        public Builder source(@Nullable Address value) {
            source = value;
            return this;
        }

        /** Sets the peer's address. */
        public Builder destination(@Nullable Address value) {
            destination = value;
            return this;
        }

        /** Sets the network card. */
        public Builder nic(@Nullable Nic value) {
            nic = value;
            return this;
        }

        /** Returns an {@code Info} with these attributes. */
        public Info build() {
            return new Info(this);
        }

        private Builder copy() {
            Builder copy = new Builder(provider, fabricName, domainName);
            copy.limits.putAll(limits);
            return copy.capabilities(capabilities)
                    .modes(modes)
                    .ordering(ordering)
                    .boundaries(boundaries)
                    .settings(settings)
                    .threading(threading)
                    .progress(progress)
                    .source(source)
                    .destination(destination)
                    .nic(nic);
        }

        private static <E extends Enum<E>> Set<E> sortedCopy(Set<E> values) {
            return Collections.unmodifiableSet(new TreeSet<>(values));
        }
    }
}
