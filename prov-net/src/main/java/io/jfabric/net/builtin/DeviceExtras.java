package io.jfabric.net.builtin;

import io.jfabric.Address;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.spi.Failure;

/** What jfabric's own devices tell the engine beyond {@link Device}. The defaults are right for all others. */
public interface DeviceExtras {
    /** The extras of a device that has none. */
    DeviceExtras NONE = new DeviceExtras() {};

    /** The engine's listener, which is the one that every device is polled with. */
    interface Listener extends Device.Listener {
        /** Takes word that {@linkplain WorkRequest#promised promised} packets may not have reached a peer that may be alive. */
        void undelivered(Address peer, Failure failure);
    }

    /** Returns the device's clock, given the machine's. */
    default Clock clock(Clock real) {
        return real;
    }

    /** Returns who the headers say that their sender is, which only an {@link Origin} reads. */
    default Identity identity() {
        return new Identity(0, 0, 0, 0);
    }

    /** Returns what the handshake says of the card. */
    default int version() {
        return 0;
    }

    /** Returns the id of the first message between two endpoints, which is 0 except in tests of the ids' wrapping. */
    default int firstMessageId() {
        return 0;
    }

    /** Tells whether promised packets would be lost if a path were dropped now. */
    default boolean hasUntakenPromises(Path path) {
        return false;
    }

    /** Tells whether a connected device, like one without connections, can neither make a caller wait nor tell that a silent peer has gone. */
    default boolean isBlind() {
        return false;
    }

    /** Has such a device find out soon whether a peer is still there. */
    default void probe(Path path) {}

    /** Hangs up on the calls of a peer that have not been admitted. */
    default void dropCalls(Address peer) {}

    /** Tells whether a peer has hung up, so that the next poll reports its loss. This is quick. */
    default boolean hasHungUp(Path path) {
        return false;
    }

    /** Tells whether a promised request that is posted now would leave the host with no further call. */
    default boolean keepsPromisesTo(Path path) {
        return true;
    }

    /**
     * Gives a read or a write that has been posted other local bytes, and tells whether it could. The device then never
     * touches the former ones again. If the registration is closed, the request fails.
     */
    default boolean tryRedirect(WorkRequest request, Registration local, long offset) {
        return false;
    }

    /** Tells whether peers' writes with data take no posted receive here. Both sides of such a write must agree on that. */
    default boolean takesUnsolicitedWrites() {
        return false;
    }

    /** Tells whether the data of a write would reach a peer. */
    default boolean writesDataTo(Path path) {
        return true;
    }

    /** Tells whether promised packets that are still on their way are worth more than a wait of so many nanoseconds. */
    default boolean owesDeliveryAfter(long nanos) {
        return false;
    }

    /** Reports the promised packets that are still on their way as {@linkplain Listener#undelivered undelivered}. */
    default void giveUp(Listener listener) {}
}
