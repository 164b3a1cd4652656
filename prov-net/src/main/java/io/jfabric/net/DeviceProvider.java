package io.jfabric.net;

import static java.util.Objects.requireNonNullElseGet;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Nic;
import io.jfabric.Ordering;
import io.jfabric.Progress;
import io.jfabric.Threading;
import io.jfabric.core.OneSided;
import io.jfabric.core.discovery.HintMatcher;
import io.jfabric.core.domain.DefaultDomain;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.RangeList;
import io.jfabric.net.protocol.peer.Tuning;
import io.jfabric.os.Linux;
import io.jfabric.shm.ShmDomain;
import io.jfabric.spi.Provider;
import io.jfabric.spi.Setting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A provider that needs nothing but a {@link Device} for each endpoint. jfabric's protocol engine builds the whole fabric
 * interface on that, and the provider's attributes follow from those of its {@link Card}s.
 *
 * <p>Name the subclass in {@code META-INF/services/io.jfabric.spi.Provider}, and in its module's {@code provides} clause.
 */
public abstract class DeviceProvider implements Provider {
    /** The hints behind each offer, which say how its card is to be used. */
    private final Map<Info, Hints> asked = Collections.synchronizedMap(new WeakHashMap<>());

    private final String name;

    /**
     * Makes a provider.
     *
     * @param name lower-case letters, digits and hyphens, starting with a letter
     * @throws IllegalArgumentException if the name has anything else
     */
    protected DeviceProvider(String name) {
        this.name = Address.of(name, new byte[1]).format();
    }

    /**
     * Returns the cards that could serve some hints, best first. The hints are then matched against each. This is called
     * again when a domain is opened.
     *
     * @param absent takes a reason for each kind of card that is missing, which the user sees if nothing matches
     * @throws FabricException if there is no card, and its remedy is known
     */
    protected abstract List<Card> cards(Hints hints, List<String> absent);

    /** Tells whether endpoints on one host reach each other by shared memory, in place of the device. By default they do not. */
    protected boolean usesSharedMemory(Map<String, String> settings) {
        return false;
    }

    @Override
    public final String name() {
        return name;
    }

    /** Returns -2, so that a program which names no provider prefers shm and efa. */
    @Override
    public int rank() {
        return -2;
    }

    /** Returns the settings that the engine reads. To add your own, return them together with these. */
    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(ShmDomain.SETTINGS.stream(), NetSettings.ALL.stream())
                .toList();
    }

    @Override
    public List<Info> getInfo(Hints hints) {
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new FabricException(Errno.ENOSYS, obstacle.get());
        }
        List<Info> matches = new ArrayList<>();
        List<String> reasons = new ArrayList<>();
        for (Card card : cards(hints, reasons)) {
            try {

                Info match = HintMatcher.match(
                        offer(card.attributes(), hints)
                                .nic(card.nic(hints).orElse(null))
                                .build(),
                        hints,
                        card::resolve);
                asked.put(match, hints);
                matches.add(match);
            } catch (FabricException e) {
                reasons.add(e.getMessage());
            }
        }
        if (matches.isEmpty() && !reasons.isEmpty()) {
            throw new FabricException(Errno.ENODATA, reasons.stream().distinct().collect(Collectors.joining(", and ")));
        }
        matches.sort(
                Comparator.comparingInt(match -> match.nic().map(Nic::distance).orElse(Integer.MAX_VALUE)));
        return matches;
    }

    private Info.Builder offer(Attributes card, Hints hints) {
        Map<String, String> settings = hints.settings();
        Tuning tuning = NetSettings.tuning(settings, card);
        long message = (long) card.packetSize() - Header.MAX_MESSAGE;
        long write = (long) card.packetSize() - Header.MAX_ACCESS;
        List<Long> boundaries = new ArrayList<>(List.of(
                message,
                write,
                (long) card.packetSize() - Header.RESPONSE,
                (long) card.packetSize(),
                (long) tuning.mediumLimit(),
                tuning.readThreshold() - 1,
                tuning.copyLimit(),
                (long) tuning.window() * (card.packetSize() - Header.DATA)));
        boundaries.addAll(usesSharedMemory(settings) ? ShmDomain.BOUNDARIES : List.of());
        return Info.builder(this, card.fabricName(), card.domainName())
                .capabilities(
                        card.has(Trait.LOCAL_ONLY)
                                ? EnumSet.complementOf(EnumSet.of(Capability.REMOTE_COMM))
                                : EnumSet.allOf(Capability.class))
                .ordering(
                        card.has(Trait.ORDERED)
                                ? EnumSet.complementOf(EnumSet.of(Ordering.READ_AFTER_SEND, Ordering.WRITE_AFTER_SEND))
                                : EnumSet.of(Ordering.SEND_AFTER_SEND, Ordering.ATOMIC_AFTER_ATOMIC))
                .boundaries(boundaries)
                .threading(Threading.SAFE)
                .progress(Progress.AUTO)
                .limit(Limit.MESSAGE_SIZE, Long.MAX_VALUE)
                .limit(Limit.INJECT_SIZE, Math.min(message, ShmDomain.MAX_INJECT))
                .limit(Limit.TAGGED_INJECT_SIZE, Math.min(message, ShmDomain.MAX_INJECT))
                .limit(Limit.RMA_INJECT_SIZE, Math.min(write, ShmDomain.MAX_INJECT))
                .limit(Limit.ATOMIC_INJECT_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.ATOMIC_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.REMOTE_IOV_COUNT, RangeList.MAX)
                .limit(Limit.IOV_COUNT, RangeList.MAX)
                .limit(Limit.DATA_SIZE, card.dataSize())
                .limit(Limit.PENDING_SENDS, ShmDomain.pendingSends(hints, NetSettings.SENDS.get(settings)))
                .limit(Limit.PENDING_RECEIVES, NetSettings.RECEIVES.get(settings));
    }

    @Override
    public final Domain open(Info info) {
        Hints hints = requireNonNullElseGet(asked.get(info), () -> hintsFor(info));
        Card card = cards(hints.fabric(info.fabricName()), new ArrayList<>()).stream()
                .filter(found -> found.attributes().fabricName().equals(info.fabricName())
                        && found.attributes().domainName().equals(info.domainName()))
                .findFirst()
                .orElseThrow(
                        () -> new FabricException(Errno.ENODATA, info.domainName() + " has gone since it was found"));

        return new DefaultDomain(
                info,
                new NetDomain(
                        info,
                        card,
                        usesSharedMemory(info.settings()),
                        card.whyUnreachable(hints).orElse(null)));
    }

    private static Hints hintsFor(Info info) {
        Hints hints = Hints.rdm().domain(info.domainName());
        for (Map.Entry<String, String> setting : info.settings().entrySet()) {
            hints = hints.set(setting.getKey(), setting.getValue());
        }
        return hints;
    }
}
