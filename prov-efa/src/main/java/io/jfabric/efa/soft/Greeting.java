package io.jfabric.efa.soft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.efa.device.Identity;
import io.jfabric.os.noise.CipherState;
import io.jfabric.os.noise.Handshake;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The four messages that start a connection, and one endpoint's part in them.
 *
 * <pre>
 * caller    opening       the magic and version, and Noise's first message
 * listener  answer        Noise's second message
 * caller    introduction  encrypted: its identity, secret and session, its wish for encryption, and the two ends
 * listener  verdict       encrypted: whether the frames are encrypted
 * </pre>
 *
 * <p>The shared key follows from the listener's secret, or from the job's key. A named endpoint's does not depend on
 * its identity, since a caller behind a forwarded port knows it by another. Each of the listener's messages comes
 * behind a {@link Frames#GREETING}, in whose place there may be a {@link Frames#REJECT}.
 */
final class Greeting {
    /**
     * Who has called.
     *
     * @param session the number of its session with the listener, or {@link #INQUIRY}
     * @param isTranslated whether it is behind a NAT or a proxy, so that its address may not lead to it
     * @param encrypts whether the frames are to be encrypted
     */
    record Caller(Address address, int session, boolean isTranslated, boolean encrypts) {}

    /** The session of a call that only asks whether the listener is there. */
    static final int INQUIRY = 0;

    static final int SECRET_BYTES = 16;

    private static final int MAGIC_BYTES = 6;
    private static final int VERSION = 4;
    private static final byte[] MAGIC = {'j', 'f', 'a', 'b', 0, 3};
    private static final int INTRODUCTION = 3 * Identity.BYTES + SECRET_BYTES + Integer.BYTES + 1;

    static final int OPENING_BYTES = MAGIC_BYTES + Handshake.OVERHEAD;
    static final int ANSWER_BYTES = Handshake.OVERHEAD;
    static final int INTRODUCTION_BYTES = INTRODUCTION + CipherState.TAG_BYTES;
    static final int VERDICT_BYTES = 1 + CipherState.TAG_BYTES;

    // The wishes for encryption, and the verdicts.
    private static final byte OFF = 0;
    private static final byte ON = 1;
    private static final byte BETWEEN_HOSTS = 2;

    private final Address self;
    private final byte[] jobKey;
    private final byte wish;

    Greeting(Address self, String jobKey, Optional<Boolean> encryption) {
        this.self = self;
        this.jobKey = jobKey.getBytes(UTF_8);
        wish = encryption.map(on -> on ? ON : OFF).orElse(BETWEEN_HOSTS);
    }

    /** Throws unless there is something with which to greet a peer. */
    void checkCanGreet(Address peer) {
        if (peer.secret().length == 0 && jobKey.length == 0) {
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

    private Handshake byJobKey(Address listener) {
        return new Handshake(
                MAGIC, Handshake.deriveKey(jobKey, TcpAddresses.isNamed(listener) ? MAGIC : listener.identity()));
    }

    /** Caller: starts a handshake with a peer. */
    Handshake start(Address peer) {
        return peer.secret().length > 0 ? bySecret(peer) : byJobKey(peer);
    }

    /** Caller: returns its opening. */
    static byte[] opening(Handshake handshake) {
        return ByteBuffer.allocate(OPENING_BYTES)
                .put(MAGIC)
                .put(handshake.write(new byte[0]))
                .array();
    }

    /** Listener: returns the handshake that has read an opening, or {@code null} if that is a stranger's. */
    @Nullable
    Handshake readOpening(byte[] opening) {
        if (!Arrays.equals(opening, 0, MAGIC_BYTES, MAGIC, 0, MAGIC_BYTES)) {
            return null;
        }
        List<Handshake> candidates = new ArrayList<>();
        if (self.secret().length > 0) {
            candidates.add(bySecret(self));
        }
        if (jobKey.length > 0) {
            candidates.add(byJobKey(self));
        }
        byte[] message = Arrays.copyOfRange(opening, MAGIC_BYTES, OPENING_BYTES);
        return candidates.stream()
                .filter(handshake -> handshake.read(message) != null)
                .findFirst()
                .orElse(null);
    }

    /** Caller: returns its introduction, before encryption. */
    byte[] introduction(int session, InetSocketAddress local, InetSocketAddress remote) {
        return ByteBuffer.allocate(INTRODUCTION)
                .put(self.identity())
                .put(Arrays.copyOf(self.secret(), SECRET_BYTES))
                .putInt(session)
                .put(wish)
                .put(toBytes(local))
                .put(toBytes(remote))
                .array();
    }

    private static byte[] toBytes(InetSocketAddress end) {
        return TcpAddresses.of(end.getAddress(), end.getPort(), 0, new byte[0]).identity();
    }

    /**
     * Listener: reads an introduction that has been decrypted. A connection stays on its host only if both sides see
     * the same two ends, since a tunnel to another host may start and end on loopback.
     */
    Caller readIntroduction(byte[] introduction, InetSocketAddress local, InetSocketAddress remote) {
        ByteBuffer in = ByteBuffer.wrap(introduction);
        Identity identity = Identity.fromBytes(next(in, Identity.BYTES));
        byte[] secret = next(in, SECRET_BYTES);
        int session = in.getInt();
        byte callersWish = in.get();
        boolean isTranslated = !Arrays.equals(next(in, Identity.BYTES), toBytes(remote));
        boolean staysOnHost = Arrays.equals(next(in, Identity.BYTES), toBytes(local))
                && !isTranslated
                && areOneHost(local.getAddress(), remote.getAddress());
        boolean clear = (wish == OFF && callersWish == OFF) || (staysOnHost && wish != ON && callersWish != ON);
        return new Caller(
                TcpAddresses.of(identity, Arrays.equals(secret, new byte[SECRET_BYTES]) ? new byte[0] : secret),
                session,
                isTranslated,
                !clear);
    }

    private static boolean areOneHost(InetAddress one, InetAddress other) {
        return one.equals(other) || (one.isLoopbackAddress() && other.isLoopbackAddress());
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
