package io.jfabric.os.noise;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.os.Heap;
import io.jfabric.os.Linux;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import java.util.Arrays;
import javax.crypto.KDF;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.HKDFParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * One party's side of the handshake.
 *
 * <pre>
 * initiator  ── psk, e ──►  responder
 * initiator  ◄── e, ee ──   responder
 * </pre>
 *
 * <p>The party that {@linkplain #write writes} first is the initiator. Anyone who has recorded the first message can
 * send it again, so the responder may trust its peer only once a message under the {@linkplain #split keys} has come.
 */
public final class Handshake {
    /** What a message has beyond its payload: a public key and a tag. */
    public static final int OVERHEAD = Handshake.BYTES + CipherState.TAG_BYTES;

    /** The length of every key and hash. */
    private static final int BYTES = 32;

    /** It has exactly the length of a hash, and so is not hashed. */
    private static final byte[] PROTOCOL = "Noise_NNpsk0_25519_AESGCM_SHA256".getBytes(US_ASCII);

    private static final BigInteger BASE_POINT = BigInteger.valueOf(9);

    private static volatile boolean loaded;

    /** What a finished handshake leaves to one party. */
    public record Keys(CipherState sending, CipherState receiving) {}

    private final byte[] privateKey;
    private byte[] chainingKey = PROTOCOL;
    private byte[] hash = PROTOCOL;
    private byte[] key = {};
    private @Nullable BigInteger peersKey;
    private boolean hasWritten;
    private boolean isInitiator;

    /**
     * Starts a handshake.
     *
     * @param prologue what both parties must agree on, such as a protocol's name and version
     * @param sharedKey the result of {@link #deriveKey}
     */
    public Handshake(byte[] prologue, byte[] sharedKey) {
        this(prologue, sharedKey, Linux.randomBytes(BYTES));
    }

    Handshake(byte[] prologue, byte[] sharedKey, byte[] privateKey) {
        this.privateKey = privateKey;
        mixHash(prologue);
        byte[] derived = expand(chainingKey, sharedKey, 2);
        chainingKey = part(derived, 0);
        mixHash(part(derived, 1));
    }

    /** Returns the key that a secret of any length gives for one purpose. */
    public static byte[] deriveKey(byte[] secret, byte[] purpose) {
        return expand(purpose, secret, 1);
    }

    /** Has the JDK load its cryptography, which takes time, memory and descriptors. */
    public static void load() {
        if (!loaded) {
            Heap.checkRoomForClasses();
            byte[] _ = new Handshake(PROTOCOL, PROTOCOL).write(new byte[0]);
            loaded = true;
        }
    }

    /** Returns this party's message. */
    public byte[] write(byte[] payload) {
        byte[] publicKey = agree(BASE_POINT);
        mixHash(publicKey);
        mixKey(publicKey);
        if (peersKey != null) {
            mixKey(agree(peersKey));
        }
        isInitiator = peersKey == null;
        hasWritten = true;
        byte[] sealed = new CipherState(key).seal(hash, payload);
        mixHash(sealed);
        return ByteBuffer.allocate(BYTES + sealed.length)
                .put(publicKey)
                .put(sealed)
                .array();
    }

    /** Returns the payload of the other party's message, or {@code null} if that party does not have the key. */
    public byte @Nullable [] read(byte[] message) {
        if (message.length < OVERHEAD) {
            return null;
        }
        byte[] publicKey = part(message, 0);
        peersKey = coordinate(publicKey);
        mixHash(publicKey);
        mixKey(publicKey);
        if (hasWritten) {
            mixKey(agree(peersKey));
        }
        byte[] sealed = Arrays.copyOfRange(message, BYTES, message.length);
        byte[] payload = new CipherState(key).open(hash, sealed);
        mixHash(sealed);
        return payload;
    }

    /** Returns the keys, once both messages have passed. */
    public Keys split() {
        byte[] derived = expand(chainingKey, new byte[0], 2);
        return new Keys(
                new CipherState(part(derived, isInitiator ? 0 : 1)),
                new CipherState(part(derived, isInitiator ? 1 : 0)));
    }

    private void mixHash(byte[] data) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(hash);
            hash = digest.digest(data);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks SHA-256", e);
        }
    }

    private void mixKey(byte[] material) {
        byte[] derived = expand(chainingKey, material, 2);
        chainingKey = part(derived, 0);
        key = part(derived, 1);
    }

    private static byte[] expand(byte[] salt, byte[] material, int parts) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveData(HKDFParameterSpec.ofExtract()
                            .addSalt(salt)
                            .addIKM(material)
                            .thenExpand(null, parts * BYTES));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks HKDF", e);
        }
    }

    private static byte[] part(byte[] bytes, int index) {
        return Arrays.copyOfRange(bytes, index * BYTES, (index + 1) * BYTES);
    }

    /** Reads a public key as RFC 7748 says: little-endian, and without its top bit. */
    private static BigInteger coordinate(byte[] publicKey) {
        byte[] bigEndian = new byte[BYTES];
        for (int i = 0; i < BYTES; i++) {
            bigEndian[i] = publicKey[BYTES - 1 - i];
        }
        return new BigInteger(1, bigEndian).clearBit(Byte.SIZE * BYTES - 1);
    }

    private byte[] agree(BigInteger point) {
        try {
            KeyFactory keys = KeyFactory.getInstance("X25519");
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(keys.generatePrivate(new XECPrivateKeySpec(NamedParameterSpec.X25519, privateKey)));
            var _ = agreement.doPhase(
                    keys.generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, point)), true);
            return agreement.generateSecret();
        } catch (InvalidKeyException pointOfSmallOrder) {
            return new byte[BYTES]; // which is X25519's result. The shared key still decides who is trusted
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks X25519", e);
        }
    }
}
