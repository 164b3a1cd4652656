package io.jfabric.verbs.card;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.CardMemory;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Initialisers;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.SocketLoop;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.NicBlock;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import io.jfabric.verbs.Verbs;
import io.jfabric.verbs.port.VerbsPort;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the endpoints of a domain share: the open card, and the thread that takes its events and makes connections. */
final class VerbsContext implements Card.Context, CardMemory {
    private static final Initialisers CLASSES = new Initialisers(Verbs.class, """
            NicBlock card.Diagnoses card.ExitDrain$Step card.Notice$Kind card.Notice$Terms card.Outbox card.Requester$State
            card.Switchboard card.Switchboard$1 card.VerbsAddress card.VerbsSettings port.PortChoice
            """);

    final Verbs verbs = new Verbs();
    final VerbsPort port;
    final VerbsSettings settings;
    final long pointer;

    /** Not the domain's other thread, since finding the way to a host on RoCE can block for a second. */
    final SocketLoop loop = new SocketLoop("jfabric-verbs");

    final Set<VerbsDevice> devices = ConcurrentHashMap.newKeySet();
    private final VerbsCard card;
    private final Resources resources = new Resources(verbs);
    private final Routine getEvent = verbs.get("ibv_get_async_event");
    private final Routine acknowledge = verbs.get("ibv_ack_async_event");
    private final Struct event = new Struct(Arena.ofAuto(), Abi.IbvAsyncEvent.SIZEOF);
    private volatile boolean hasFailed;

    VerbsContext(VerbsCard card, VerbsSettings settings) {
        CLASSES.run();
        this.card = card;
        this.settings = settings;
        port = card.port();
        try {
            pointer = resources.own(verbs.open(port.card()), "ibv_close_device");
            Descriptor events = Descriptor.nonBlockingCopyOf(Struct.intAt(pointer + Abi.IbvContext.ASYNC_FD));
            resources.atClose(events::close);
            resources.atClose(loop::close);
            loop.watch(events, () -> takeEvents(events));
            loop.after(Duration.ZERO, Notice::load);
        } catch (RuntimeException | OutOfMemoryError e) {
            resources.close();
            throw e;
        }
    }

    /** An event is acknowledged before anything can fail, since destroying its object waits for that. */
    private void takeEvents(Descriptor events) {
        while (!hasFailed && (int) getEvent.call(pointer, event.address(), 0, 0) == 0) {
            acknowledge.call(event.address());
            int type = event.getInt(Abi.IbvAsyncEvent.EVENT_TYPE);
            long element = event.getLong(Abi.IbvAsyncEvent.ELEMENT);
            hasFailed = type == Abi.IBV_EVENT_DEVICE_FATAL;
            devices.forEach(device -> device.takeEvent(type, element));
        }
        if (hasFailed) {
            loop.forget(events); // which stays readable once the card has gone
        }
    }

    @Override
    public Device open(Card.Setup setup) {
        if (setup.address().isPresent()) {
            throw new FabricException(Errno.EINVAL, "on fabric verbs, the card chooses an endpoint's address");
        }
        if (hasFailed) {
            throw new FabricException(Errno.EOTHER, Diagnoses.cardFailed(port).message());
        }
        for (int receives = settings.receives(); ; receives /= 2) {
            try {
                return new VerbsDevice(this, (BuiltinSetup) setup, receives);
            } catch (OsException e) {
                if (e.errno() != OsException.ENOMEM || receives / 2 < VerbsSettings.LEAST_RECEIVES) {
                    throw card.refusal("an endpoint", e);
                }
            }
        }
    }

    @Override
    public Block allocate(long byteSize) {
        try {
            NicBlock block = new NicBlock(pointer, (int) Math.min(byteSize, Integer.MAX_VALUE));
            return new Block(block.memory(), block::free);
        } catch (OsException e) {
            throw new FabricException(
                    Errno.ENOMEM, port.card() + " has no such memory, or too little: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
