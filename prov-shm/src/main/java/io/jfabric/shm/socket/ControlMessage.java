package io.jfabric.shm.socket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.RemoteRegion;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.ProtocolViolation;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What travels on a link's socket: a magic number, the version and a kind, 4 bytes each and big-endian, and then the
 * fields. That prefix and {@link Refusal} stay the same in every version, so that any two can say why they differ. Three
 * messages are none of these, and are known by their lengths alone, so that sending them allocates nothing.
 */
sealed interface ControlMessage {
    int MAX_BYTES = 512;
    int MAGIC = 0x6a666162;

    /** The length of a wake-up. */
    int WAKE_UP_BYTES = 1;

    /** The length of the recall of a {@link WakeWord}. */
    int RECALL_BYTES = 2;

    /** The length of a reminder that a {@link LoanWord} waits for its answer. */
    int QUESTION_BYTES = 3;

    /** The sender's first message, with the link's memory. */
    record Greeting(long token, long tokenAddress, Address sender) implements ControlMessage {}

    /** The receiver's answer, with its doorbell's memory. */
    record Welcome(int doorbellBit) implements ControlMessage {}

    /** Either side's last message. */
    record Refusal(String reason) implements ControlMessage {}

    /** The receiver would like to map the region that a message comes from. */
    record RegionRequest(long key) implements ControlMessage {}

    /** The answer, with the region's memory for reading; or with none if that is closed, or is not for this peer. */
    record RegionGrant(long key) implements ControlMessage {}

    /** The sender would like to map a region that the receiver has shared. */
    record ShareRequest(long key) implements ControlMessage {}

    /** The answer, with the region's memory. */
    record ShareGrant(RemoteRegion terms) implements ControlMessage {}

    /** The answer if there is no such region, or its memory cannot be sent. */
    record ShareDenial(long key) implements ControlMessage {}

    /** Either side's answer to its first wake-up, with the event through which later ones reach its waiters directly. */
    record WakeEvent() implements ControlMessage {}

    default byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(MAX_BYTES).putInt(MAGIC).putInt(ShmLink.VERSION);
        switch (this) {
            case Refusal(String reason) -> {
                byte[] text = reason.getBytes(US_ASCII);
                out.putInt(0).put(text, 0, Math.min(text.length, out.remaining()));
            }
            case Greeting(long token, long tokenAddress, Address sender) ->
                out.putInt(1).putLong(token).putLong(tokenAddress).put(sender.toBytes());
            case Welcome(int doorbellBit) -> out.putInt(2).putInt(doorbellBit);
            case RegionRequest(long key) -> out.putInt(3).putLong(key);
            case RegionGrant(long key) -> out.putInt(4).putLong(key);
            case ShareRequest(long key) -> out.putInt(5).putLong(key);
            case ShareGrant(RemoteRegion terms) -> out.putInt(6).put(terms.toBytes());
            case ShareDenial(long key) -> out.putInt(7).putLong(key);
            case WakeEvent() -> out.putInt(8);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    /** Reads a message, or throws a {@link ProtocolViolation}. */
    static ControlMessage decode(ByteBuffer in) {
        try {
            if (in.getInt() != MAGIC) {
                throw new ProtocolViolation("the peer is not a jfabric endpoint");
            }
            int version = in.getInt();
            int kind = in.getInt();
            if (version != ShmLink.VERSION && kind != 0) {
                throw new ProtocolViolation("shm layout version " + version + " cannot talk to version "
                        + ShmLink.VERSION + "; run the same jfabric release on both sides");
            }
            return switch (kind) {
                case 0 -> new Refusal(new String(rest(in), US_ASCII).replaceAll("[^ -~]", "?"));
                case 1 -> new Greeting(in.getLong(), in.getLong(), sender(rest(in)));
                case 2 -> new Welcome(in.getInt() & (Doorbell.BITS - 1));
                case 3 -> new RegionRequest(in.getLong());
                case 4 -> new RegionGrant(in.getLong());
                case 5 -> new ShareRequest(in.getLong());
                case 6 -> new ShareGrant(RemoteRegion.fromBytes(rest(in)));
                case 7 -> new ShareDenial(in.getLong());
                case 8 -> new WakeEvent();
                default -> throw new ProtocolViolation("there is no control message of kind " + kind);
            };
        } catch (BufferUnderflowException e) {
            throw new ProtocolViolation("a control message is cut short");
        } catch (IllegalArgumentException e) {
            throw new ProtocolViolation("a control message is not valid: " + e.getMessage());
        }
    }

    private static Address sender(byte[] bytes) {
        try {
            return Address.fromBytes(bytes);
        } catch (IllegalArgumentException e) {
            throw new ProtocolViolation("the greeting has no valid address: " + e.getMessage());
        }
    }

    private static byte[] rest(ByteBuffer in) {
        byte[] rest = new byte[in.remaining()];
        in.get(rest);
        return rest;
    }
}
