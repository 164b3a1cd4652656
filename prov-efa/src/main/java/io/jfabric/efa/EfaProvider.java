package io.jfabric.efa;

import static java.util.Objects.requireNonNullElseGet;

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
import io.jfabric.core.TransportDomain;
import io.jfabric.efa.device.Attributes;
import io.jfabric.efa.device.Card;
import io.jfabric.efa.packet.Header;
import io.jfabric.efa.packet.RangeList;
import io.jfabric.efa.protocol.peer.Tuning;
import io.jfabric.efa.soft.TcpCard;
import io.jfabric.efa.verbs.EfaCard;
import io.jfabric.os.Linux;
import io.jfabric.shm.ShmHost;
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

/** The efa provider's attributes. */
public class EfaProvider implements Provider {
    /** The hints behind each offer, which say how its card is to be used. */
    private final Map<Info, Hints> asked = Collections.synchronizedMap(new WeakHashMap<>());

    /** Makes the provider, for the service loader. */
    public EfaProvider() {}

    @Override
    public String name() {
        return "efa";
    }

    /** Below shm, which suits a program that has not asked to reach other hosts. */
    @Override
    public final int rank() {
        return -1;
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(ShmHost.SETTINGS.stream(), EfaSettings.ALL.stream())
                .toList();
    }

    /** Returns the cards that some hints or their settings name, best first, and adds a line for each kind that is missing. */
    protected List<Card> cards(Hints hints, List<String> absent) {
        Optional<String> fabricName = hints.fabricName();
        List<String> names = EfaSettings.interfaces(hints.settings());
        List<Card> cards = new ArrayList<>();
        if (fabricName.map(EfaCard.FABRIC::equalsIgnoreCase).orElse(true)) {
            EfaCard.Found found = EfaCard.find();
            found.cards().stream().filter(card -> EfaCard.isNamed(card, names)).forEach(cards::add);
            if (cards.isEmpty()) {
                absent.add(found.cards().isEmpty() ? found.reason() : "FI_EFA_IFACE names no EFA card");
            }
            if (fabricName.isPresent()) {
                return cards;
            }
        }
        List<String> wanted = names.isEmpty() ? hints.domainName().stream().toList() : names;
        if (wanted.isEmpty()) {
            cards.add(TcpCard.usual(hints));
        } else if (!cards.addAll(TcpCard.find(wanted))) {
            absent.add("no network interface with an address is named by " + String.join(" or ", wanted));
        }
        return cards;
    }

    /** Returns the id of the first message between two endpoints. */
    int firstMessageId(Card card) {
        return 0;
    }

    @Override
    public final List<Info> getInfo(Hints hints) {
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new FabricException(Errno.ENOSYS, obstacle.get());
        }
        List<Info> matches = new ArrayList<>();
        List<String> reasons = new ArrayList<>();
        for (Card card : cards(hints, reasons)) {
            try {
                Info match = TransportDomain.match(
                        offer(card.attributes(), hints.settings())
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
        if (matches.isEmpty()) {
            throw new FabricException(Errno.ENODATA, reasons.stream().distinct().collect(Collectors.joining(", and ")));
        }
        matches.sort(
                Comparator.comparingInt(match -> match.nic().map(Nic::distance).orElse(Integer.MAX_VALUE)));
        return matches;
    }

    private Info.Builder offer(Attributes card, Map<String, String> settings) {
        Tuning tuning = EfaSettings.tuning(settings, card, 0);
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
        boundaries.addAll(EfaSettings.SHM.get(settings) ? ShmHost.BOUNDARIES : List.of());
        return Info.builder(this, card.fabricName(), card.domainName())
                .capabilities(EnumSet.allOf(Capability.class))
                .ordering(EnumSet.of(Ordering.SEND_AFTER_SEND, Ordering.ATOMIC_AFTER_ATOMIC))
                .boundaries(boundaries)
                .threading(Threading.SAFE)
                .progress(Progress.AUTO)
                .limit(Limit.MESSAGE_SIZE, Long.MAX_VALUE)
                .limit(Limit.INJECT_SIZE, Math.min(message, ShmHost.MAX_INJECT))
                .limit(Limit.TAGGED_INJECT_SIZE, Math.min(message, ShmHost.MAX_INJECT))
                .limit(Limit.RMA_INJECT_SIZE, Math.min(write, ShmHost.MAX_INJECT))
                .limit(Limit.ATOMIC_INJECT_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.ATOMIC_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.REMOTE_IOV_COUNT, RangeList.MAX)
                .limit(Limit.IOV_COUNT, RangeList.MAX)
                .limit(Limit.DATA_SIZE, Integer.BYTES)
                .limit(Limit.PENDING_SENDS, EfaSettings.SENDS.get(settings))
                .limit(Limit.PENDING_RECEIVES, EfaSettings.RECEIVES.get(settings));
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
        Tuning tuning = EfaSettings.tuning(info.settings(), card.attributes(), firstMessageId(card));
        return TransportDomain.open(
                info,
                new EfaDomain(info, card, tuning, card.whyUnreachable(hints).orElse(null)));
    }

    private static Hints hintsFor(Info info) {
        Hints hints = Hints.rdm().domain(info.domainName());
        for (Map.Entry<String, String> setting : info.settings().entrySet()) {
            hints = hints.set(setting.getKey(), setting.getValue());
        }
        return hints;
    }
}
