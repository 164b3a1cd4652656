package io.jfabric.net.protocol.peer;

import io.jfabric.core.LinkedQueue;
import io.jfabric.net.device.Device;

/** The device's send queue, at which the channels take turns. */
public final class Transmitter {

    private final Device device;
    private final LinkedQueue<Channel> busy = new LinkedQueue<>();
    private boolean unflushed;

    /** Whether the device has been told that more posts may follow. */
    private boolean mayHold;

    /** Starts with no channel. */
    public Transmitter(Device device) {
        this.device = device;
    }

    /** Gives a channel turns, until it has no more to do. */
    void list(Channel channel) {
        busy.addIfAbsent(channel);
    }

    boolean post(Packet packet) {
        unflushed = true;
        return device.post(packet);
    }

    /** Ends an application's post. */
    public void posted(boolean more) {
        if (!more && unflushed) {
            unflushed = false;
            mayHold = true;
            device.flush(true);
        }
    }

    /** Gives each busy channel a turn, and returns a count of the work. */
    public int progress() {
        int work = 0;
        for (int turns = busy.size(); turns > 0; turns--) {
            Channel channel = busy.remove();
            work += channel.progress();
            if (channel.isBusy()) {
                list(channel);
            }
        }
        if (unflushed || mayHold) {
            unflushed = false;
            mayHold = false;
            device.flush(false);
        }
        return work;
    }

    /** Tells whether a packet waits to be posted. */
    public boolean isBlocked() {
        boolean blocked = false;
        for (int left = busy.size(); left > 0; left--) { // an iterator would be garbage
            Channel channel = busy.remove();
            busy.add(channel);
            blocked |= channel.transmitQueue.isBlocked();
        }
        return blocked;
    }

    /** Posts the packets that wait, and starts nothing new. */
    public void flush() {
        busy.forEach(channel -> channel.transmitQueue.flush());
        device.flush(false);
    }
}
