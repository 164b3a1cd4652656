package io.jfabric.net.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.noise.CipherState;
import io.jfabric.os.noise.Handshake;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The four messages that start a connection, and one endpoint's part in them.
 *
 * <pre>
 * caller    opening       the magic and version, and Noise's first message, with the introduction's length
 * listener  answer        Noise's second message
 * caller    introduction  encrypted: its session, its wish for encryption, the two ends, and its address
 * listener  verdict       encrypted: whether the frames are encrypted
 * </pre>
 *
 * <p>The shared key follows from the listener's secret, or is one of the {@link SharedKeys}. Each of the listener's messages comes
 * behind a {@link Frames#GREETING}, in whose place there may be a {@link Frames#REJECT}.
 */
public final class Greeting {
    /** The keys that endpoints share without knowing each other's secrets, such as those of a job. */
    public interface SharedKeys {
        /** Returns the key that a listener takes besides its secret, or {@code null}. */
        byte @Nullable [] keyOf(Address listener);
    }

    /**
     * Who has called.
     *
     * @param session the number of its session with the listener, or {@link #INQUIRY}
     * @param isIndirect whether its address may not lead back to it
     * @param encrypts whether the frames are to be encrypted
     */
    record Caller(Address address, int session, boolean isIndirect, boolean encrypts) {}

    /** A handshake that has read an opening, and the length of the introduction that is to follow. */
    record Opened(Handshake handshake, int introductionBytes) {}

    /** The session of a call that only asks whether the listener is there. */
    static final int INQUIRY = 0;

    private static final int MAGIC_BYTES = 6;
    private static final int VERSION = 4;
    private static final byte[] MAGIC = {'j', 'f', 'a', 'b', 0, 3};

    static final int OPENING_BYTES = MAGIC_BYTES + Character.BYTES + Handshake.OVERHEAD;
    static final int ANSWER_BYTES = Handshake.OVERHEAD;

    static final int VERDICT_BYTES = 1 + CipherState.TAG_BYTES;

    // The wishes for encryption, and the verdicts.
    private static final byte OFF = 0;
    private static final byte ON = 1;
    private static final byte BETWEEN_HOSTS = 2;

    private final Address self;
    private final SharedKeys sharedKeys;
    private final byte wish;

    /** Makes the part of an endpoint, which may ask for encryption always or never; by default it does between hosts. */
    public Greeting(Address self, SharedKeys sharedKeys, Optional<Boolean> encryption) {
        this.self = self;
        this.sharedKeys = sharedKeys;
        wish = encryption.map(on -> on ? ON : OFF).orElse(BETWEEN_HOSTS);
    }

    /** Throws unless there is something with which to greet a peer. */
    void checkCanGreet(Address peer) {
        if (peer.secret().length == 0 && sharedKeys.keyOf(peer) == null) {
            throw new FabricException(
                    Errno.EACCES,
                    peer
                            + " comes without its secret: pass addresses as toText() or toBytes(), or set FI_EFA_AUTH_KEY on both sides");
        }
    }

    /** Tells whether the first bytes of an opening show that it is of another release. */
    static boolean isOfOtherRelease(byte[] bytes, int length) {
        return length >= MAGIC_BYTES
                && Arrays.equals(bytes, 0, VERSION, MAGIC, 0, VERSION)
                && !Arrays.equals(bytes, VERSION, MAGIC_BYTES, MAGIC, VERSION, MAGIC_BYTES);
    }

    private static Handshake bySecret(Address listener) {
        return new Handshake(MAGIC, Handshake.deriveKey(listener.secret(), MAGIC));
    }

    private Handshake bySharedKey(Address listener) {
        return new Handshake(MAGIC, requireNonNull(sharedKeys.keyOf(listener)));
    }

    /** Caller: starts a handshake with a peer. */
    Handshake start(Address peer) {
        return peer.secret().length > 0 ? bySecret(peer) : bySharedKey(peer);
    }

    /** Caller: returns its opening. */
    static byte[] opening(Handshake handshake, byte[] introduction) {
        byte[] length = ByteBuffer.allocate(Character.BYTES)
                .putChar((char) introduction.length)
                .array();
        return ByteBuffer.allocate(OPENING_BYTES)
                .put(MAGIC)
                .put(handshake.write(length))
                .array();
    }

    /** Listener: reads an opening, or returns {@code null} if that is a stranger's. */
    @Nullable
    Opened readOpening(byte[] opening) {
        if (!Arrays.equals(opening, 0, MAGIC_BYTES, MAGIC, 0, MAGIC_BYTES)) {
            return null;
        }
        List<Handshake> candidates = new ArrayList<>();
        if (self.secret().length > 0) {
            candidates.add(bySecret(self));
        }
        if (sharedKeys.keyOf(self) != null) {
            candidates.add(bySharedKey(self));
        }
        byte[] message = Arrays.copyOfRange(opening, MAGIC_BYTES, OPENING_BYTES);
        for (Handshake handshake : candidates) {
            byte[] length = handshake.read(message);
            if (length != null) {
                return new Opened(handshake, ByteBuffer.wrap(length).getChar() + CipherState.TAG_BYTES);
            }
        }
        return null;
    }

    /** Caller: returns its introduction, before encryption. */
    byte[] introduction(int session, byte[] ends) {
        byte[] address = self.toBytes();
        return ByteBuffer.allocate(Integer.BYTES + 2 + ends.length + address.length)
                .putInt(session)
                .put(wish)
                .put((byte) ends.length)
                .put(ends)
                .put(address)
                .array();
    }

    /** Listener: reads an introduction that has been decrypted, or returns {@code null} if it is malformed. */
    @Nullable
    Caller readIntroduction(byte[] introduction, Function<byte[], Network.Reach> reachOf) {
        try {
            ByteBuffer in = ByteBuffer.wrap(introduction);
            int session = in.getInt();
            byte callersWish = in.get();
            Network.Reach reach = reachOf.apply(next(in, Byte.toUnsignedInt(in.get())));
            Address address = Address.fromBytes(next(in, in.remaining()));
            boolean clear = (wish == OFF && callersWish == OFF)
                    || (reach == Network.Reach.SAME_HOST && wish != ON && callersWish != ON);
            return address.format().equals(self.format())
                    ? new Caller(address, session, reach == Network.Reach.INDIRECT, !clear)
                    : null;
        } catch (BufferUnderflowException | IllegalArgumentException | FabricException e) {
            return null;
        }
    }

    private static byte[] next(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }

    /** Listener: returns its verdict, before encryption. */
    static byte[] verdict(Caller caller) {
        return new byte[] {caller.encrypts() ? ON : OFF};
    }

    /** Caller: tells whether a verdict that has been decrypted is for encryption. */
    static boolean encrypts(byte[] verdict) {
        return verdict[0] != OFF;
    }
}
