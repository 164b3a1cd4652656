package io.jfabric.efa.soft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.efa.device.Identity;
import io.jfabric.os.Linux;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes of a connection, by which its dialler proves that it knows the listener's secret, or one that follows
 * from the job's key.
 *
 * <pre>
 *  0 magic and version   6 the dialler's identity   28 a nonce   44 the dialler's secret, masked
 * 60 its session         64 the proof
 * </pre>
 *
 * <p>Mask and proof are HMAC-SHA256 under the listener's secret, so whoever has taken over a dead listener's port
 * learns neither secret. A named endpoint has the same identity each time it starts, so it sends a challenge first.
 * Its key does not depend on that identity, since a caller behind a forwarded port knows it by another.
 */
final class Greeting {
    /** Who has called, and in which of its sessions with the listener. */
    record Caller(Address address, int session) {}

    /** The session of a call that only asks whether the listener is there. */
    static final int INQUIRY = 0;

    static final int BYTES = 96;
    static final int CHALLENGE_BYTES = 16;
    static final int SECRET_BYTES = 16;

    private static final byte[] MAGIC = {'j', 'f', 'a', 'b', 0, 2};
    private static final int IDENTITY = 6;
    private static final int NONCE = 28;
    private static final int SECRET = 44;
    private static final int SESSION = 60;
    private static final int PROOF = 64;
    private static final int VERSION = 4;

    private final Address self;
    private final byte[] jobKey;

    Greeting(Address self, String jobKey) {
        this.self = self;
        this.jobKey = jobKey.getBytes(UTF_8);
    }

    static byte[] random16() {
        return ByteBuffer.allocate(16)
                .putLong(Linux.randomLong())
                .putLong(Linux.randomLong())
                .array();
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

    /** Tells whether the first bytes of a greeting show that it is of another release. */
    static boolean isOfOtherRelease(byte[] bytes, int length) {
        return length >= IDENTITY
                && Arrays.equals(bytes, 0, VERSION, MAGIC, 0, VERSION)
                && !Arrays.equals(bytes, VERSION, IDENTITY, MAGIC, VERSION, IDENTITY);
    }

    private byte[] keyOf(Address listener) {
        return mac(jobKey, SoftAddresses.isNamed(listener) ? MAGIC : listener.identity());
    }

    byte[] write(Address peer, byte[] challenge, int session) {
        byte[] key = peer.secret().length > 0 ? peer.secret() : keyOf(peer);
        byte[] bytes = ByteBuffer.allocate(BYTES)
                .put(MAGIC)
                .put(self.identity())
                .put(random16())
                .put(Arrays.copyOf(self.secret(), SECRET_BYTES))
                .putInt(session)
                .array();
        mask(key, bytes);
        return ByteBuffer.wrap(bytes).put(PROOF, proof(key, challenge, bytes)).array();
    }

    /** Returns the dialler, or {@code null} if it is a stranger. */
    @Nullable
    Caller read(byte[] bytes, byte[] challenge) {
        if (!Arrays.equals(bytes, 0, IDENTITY, MAGIC, 0, IDENTITY)) {
            return null;
        }
        for (byte[] key : List.of(self.secret(), jobKey.length == 0 ? jobKey : keyOf(self))) {
            if (key.length > 0
                    && MessageDigest.isEqual(proof(key, challenge, bytes), Arrays.copyOfRange(bytes, PROOF, BYTES))) {
                mask(key, bytes);
                byte[] secret = Arrays.copyOfRange(bytes, SECRET, SESSION);
                Address address = SoftAddresses.of(
                        Identity.fromBytes(Arrays.copyOfRange(bytes, IDENTITY, NONCE)),
                        Arrays.equals(secret, new byte[SECRET_BYTES]) ? new byte[0] : secret);
                return new Caller(address, ByteBuffer.wrap(bytes).getInt(SESSION));
            }
        }
        return null;
    }

    private static void mask(byte[] key, byte[] bytes) {
        byte[] mask = mac(key, Arrays.copyOfRange(bytes, NONCE, SECRET));
        for (int i = 0; i < SECRET_BYTES; i++) {
            bytes[SECRET + i] ^= mask[i];
        }
    }

    private static byte[] proof(byte[] key, byte[] challenge, byte[] bytes) {
        return mac(
                key,
                ByteBuffer.allocate(PROOF + challenge.length)
                        .put(bytes, 0, PROOF)
                        .put(challenge)
                        .array());
    }

    private static byte[] mac(byte[] key, byte[] text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            return mac.doFinal(text);
        } catch (GeneralSecurityException everyJdkHasIt) {
            throw new AssertionError(everyJdkHasIt);
        }
    }
}
