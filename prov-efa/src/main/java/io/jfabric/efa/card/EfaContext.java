package io.jfabric.efa.card;

import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Progress;
import io.jfabric.Threading;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.os.Initialisers;
import io.jfabric.os.OsException;
import io.jfabric.verbs.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** What the endpoints of a domain share on a card: its context, the address handles, and on request their queue pairs. */
final class EfaContext implements Card.Context {
    private static final Initialisers CLASSES = new Initialisers(EfaContext.class, "Destination$State SendQueue$1");

    private final EfaCard card;
    private final ProtectionDomain domain;
    private final AddressHandles handles;
    private final boolean sharesQueuePairs;
    private final boolean unsolicitedWrites;
    private final boolean needsLocks;

    /** The queue pair that waits for a second endpoint. */
    private @Nullable QueuePair halfFull;

    EfaContext(EfaCard card, Info info) {
        CLASSES.run();
        this.card = card;
        sharesQueuePairs = EfaCard.SHARE_QUEUE_PAIRS.get(info.settings());
        unsolicitedWrites =
                EfaCard.UNSOLICITED_WRITES.get(info.settings()) && card.hasUnsolicitedWrites && !sharesQueuePairs;
        needsLocks = info.threading() == Threading.SAFE || info.progress() == Progress.AUTO;
        domain = new ProtectionDomain(card.verbs, card.name);
        handles = new AddressHandles(domain, card.maxHandles);
    }

    @Override
    public synchronized Device open(Card.Setup given) {
        BuiltinSetup setup = (BuiltinSetup) given;
        if (setup.address().isPresent()) {
            throw new FabricException(Errno.EINVAL, "on fabric efa, the card chooses an endpoint's address");
        }
        QueuePair.Terms terms = new QueuePair.Terms(
                sharesQueuePairs,
                unsolicitedWrites,
                setup.options().get(EndpointOption.RNR_RETRY).intValue(),
                setup.options().get(EndpointOption.TRAFFIC_CLASS));
        try {
            if (halfFull != null && halfFull.terms.equals(terms)) {
                QueuePair joined = halfFull;
                halfFull = null;
                return seat(joined, 1, setup);
            }
            QueuePair created = new QueuePair(card, domain, terms, setup.backing(), needsLocks);
            Device device = seat(created, 0, setup);
            halfFull = sharesQueuePairs ? created : null;
            return device;
        } catch (OsException e) {
            throw card.refusal("an endpoint", e);
        }
    }

    private Device seat(QueuePair queuePair, int place, BuiltinSetup setup) {
        Seat seat = queuePair.seat(place, setup.waker());
        return new EfaDevice(card, domain, new Destinations(handles), seat, () -> leave(queuePair));
    }

    private synchronized void leave(QueuePair queuePair) {
        if (queuePair.equals(halfFull)) {
            halfFull = null;
        }
        queuePair.leave();
    }

    @Override
    public void close() {
        handles.close();
        domain.close();
    }
}
