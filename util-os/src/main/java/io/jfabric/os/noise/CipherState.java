package io.jfabric.os.noise;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The key and the count of one direction's messages, which must be opened in the order in which they were sealed.
 * A call that runs out of memory may be made again.
 */
public final class CipherState {
    /** What sealing adds to a message. */
    public static final int TAG_BYTES = 16;

    /** The longest sealed message. */
    public static final int MAX_MESSAGE = 65_535;

    /** What {@link #open(byte[], int, byte[])} returns for a message that the other party has not sealed in this place. */
    public static final int FORGED = -1;

    private static final int KEY_BYTES = 32;

    /** One key seals at most 2^36 bytes, which is below TLS 1.3's limit for AES-GCM. */
    private static final long MESSAGES_PER_KEY = 1 << 20;

    private static final byte[] NO_DATA = {};

    private final ByteBuffer nonce = ByteBuffer.allocate(12);
    private SecretKeySpec key;
    private long count;

    /** There is none during a call, since one that has thrown may refuse to take the same nonce again. */
    private @Nullable Cipher idle;

    /** Whether that cipher has the next message's key and nonce. */
    private boolean prepared;

    CipherState(byte[] key) {
        this.key = new SecretKeySpec(key, "AES");
    }

    /** Encrypts the start of one array to the start of another, and returns the length there. */
    public int seal(byte[] plain, int length, byte[] sealed) {
        return next(Cipher.ENCRYPT_MODE, NO_DATA, plain, length, sealed);
    }

    /** Decrypts the start of one array to the start of another, and returns the length there or {@link #FORGED}. */
    public int open(byte[] sealed, int length, byte[] plain) {
        return next(Cipher.DECRYPT_MODE, NO_DATA, sealed, length, plain);
    }

    /** Does the part of sealing the next message that does not need the message, at a time when nobody waits for it. */
    public void prepareToSeal() {
        prepare(Cipher.ENCRYPT_MODE);
    }

    /** Does the same for opening. */
    public void prepareToOpen() {
        prepare(Cipher.DECRYPT_MODE);
    }

    /** Encrypts a message. */
    public byte[] seal(byte[] plain) {
        return seal(NO_DATA, plain);
    }

    /** Decrypts a message, or returns {@code null} if it is forged. */
    public byte @Nullable [] open(byte[] sealed) {
        return open(NO_DATA, sealed);
    }

    byte[] seal(byte[] associated, byte[] plain) {
        byte[] sealed = new byte[plain.length + TAG_BYTES];
        int _ = next(Cipher.ENCRYPT_MODE, associated, plain, plain.length, sealed);
        return sealed;
    }

    byte @Nullable [] open(byte[] associated, byte[] sealed) {
        byte[] plain = new byte[Math.max(0, sealed.length - TAG_BYTES)];
        return next(Cipher.DECRYPT_MODE, associated, sealed, sealed.length, plain) == FORGED ? null : plain;
    }

    private void prepare(int mode) {
        if (!prepared) {
            idle = start(mode, count);
            prepared = true;
        }
    }

    private int next(int mode, byte[] associated, byte[] input, int length, byte[] output) {
        if (mode == Cipher.DECRYPT_MODE && length < TAG_BYTES) {
            return FORGED;
        }
        prepare(mode);
        prepared = false;
        Cipher cipher = requireNonNull(idle);
        idle = null;
        int result = finish(cipher, associated, input, length, output);
        idle = cipher;
        if ((count + 1) % MESSAGES_PER_KEY == 0) {
            rekey();
        }
        count++;
        return result;
    }

    private void rekey() {
        byte[] sealed = new byte[KEY_BYTES + TAG_BYTES];
        int _ = finish(start(Cipher.ENCRYPT_MODE, -1), NO_DATA, new byte[KEY_BYTES], KEY_BYTES, sealed);
        key = new SecretKeySpec(Arrays.copyOf(sealed, KEY_BYTES), "AES");
    }

    private Cipher start(int mode, long number) {
        try {
            Cipher cipher = idle == null ? Cipher.getInstance("AES/GCM/NoPadding") : idle;
            idle = null;
            cipher.init(
                    mode,
                    key,
                    new GCMParameterSpec(
                            Byte.SIZE * TAG_BYTES,
                            nonce.putLong(Integer.BYTES, number).array()));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks AES-GCM", e);
        }
    }

    private static int finish(Cipher cipher, byte[] associated, byte[] input, int length, byte[] output) {
        try {
            if (associated.length > 0) {
                cipher.updateAAD(associated);
            }
            return cipher.doFinal(input, 0, length, output);
        } catch (AEADBadTagException e) {
            return FORGED;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("the output is too short", e);
        }
    }
}
