package io.jfabric.runtime.launch;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Nic;
import io.jfabric.spi.Setting;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Spreads the ranks of a host over its network cards. Each rank names the cards that are nearest to it, after its place and separated
 * by commas. Every rank then works out the same choice: in the order of ranks, each takes the least used of its nearest cards.
 */
final class CardChoice {
    private static final Setting<String> SHARE = Setting.text("FI_EFA_SHARE_QUEUE_PAIRS", "", "");

    /** The endpoints that a rank opens. */
    private static final int ENDPOINTS = 2;

    /** As many as the largest machines have, whose names fit in a word of the rendezvous. */
    private static final int MAX_CARDS = 32;

    private CardChoice() {}

    /** Returns the end of this rank's word. */
    static String nearest(Hints hints) {
        List<Nic> cards = Fabric.getInfo(hints).stream()
                .flatMap(info -> info.nic().stream())
                .toList();
        int least = cards.stream().mapToInt(Nic::distance).min().orElse(0);
        return cards.stream()
                .filter(card -> card.distance() == least)
                .limit(MAX_CARDS)
                .map(card -> "," + card.name())
                .collect(Collectors.joining());
    }

    private static String placeIn(String word) {
        return word.split(",", -1)[0];
    }

    /** Containers on one host have different places, but those start with the same boot id. */
    static String hostIn(String word) {
        return placeIn(word).replaceFirst("-\\d+$", "");
    }

    /** Returns a rank's card. Its endpoints share queue pairs if the card has too few otherwise, unless the user has decided that. */
    static Info choose(Hints hints, Info best, List<String> words, int rank) {
        String host = hostIn(words.get(rank));
        Map<String, Integer> ranksOn = new HashMap<>();
        String own = "";
        for (int other = 0; other < words.size(); other++) {
            if (words.get(other).startsWith(host)) {
                String card = Stream.of(words.get(other).split(",", -1))
                        .skip(1)
                        .min(Comparator.comparing(name -> ranksOn.getOrDefault(name, 0)))
                        .orElse("");
                ranksOn.merge(card, 1, Integer::sum);
                own = other == rank ? card : own;
            }
        }
        String chosen = own;
        Info info = Fabric.getInfo(hints).stream()
                .filter(offer -> offer.nic().map(Nic::name).orElse("").equals(chosen))
                .findFirst()
                .orElse(best);
        boolean crowded = ENDPOINTS * ranksOn.getOrDefault(chosen, 0)
                > info.nic().orElseThrow().queuePairs();
        return crowded && SHARE.get(hints.settings()).isEmpty()
                ? Fabric.require(hints.domain(info.domainName()).set(SHARE.name(), "1"))
                : info;
    }
}
