package io.jfabric;

import java.util.Optional;
import java.util.OptionalInt;

/** A network card, and where it sits in its machine ({@code struct fid_nic}). Immutable. */
public interface Nic {
    /** Returns the system's name for the card, such as {@code rdmap16s27}. */
    String name();

    /** Returns the card's PCI address, such as {@code 0000:10:1b.0}, if the system gives it. */
    Optional<String> pciAddress();

    /** Returns the NUMA node to which the card is attached, if the system gives it. */
    OptionalInt numaNode();

    /**
     * Returns the number of queue pairs that the card has for all processes together. An endpoint usually takes one.
     */
    int queuePairs();

    /**
     * Returns how far the card is from the caller's cores ({@link Hints#nearCaller()}) or from a device
     * ({@link Hints#near}). It is 0 if the hints asked for neither. Smaller is nearer. Use it only to compare cards
     * from the same discovery.
     */
    int distance();
}
