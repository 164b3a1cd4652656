package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * What two switchboards tell each other. A notice is sealed with the secret of its recipient's address, by AES-GCM with a random
 * nonce. Opening it so proves that its sender knows the address, and keeps the sender's own secret from all others.
 *
 * @param session the sender's number for the session, which is higher than that of its earlier ones
 * @param peersSession the recipient's number, or 0 if the sender has not heard it
 * @param lane which of the caller's connections is meant
 * @param serial the number of the call, which is higher than those of the session's earlier calls
 */
record Notice(Kind kind, Address sender, long session, long peersSession, int lane, int serial, Terms terms) {
    /** More than a sealed notice has, and no more than the least MTU. */
    static final int MAX_BYTES = 256;

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    enum Kind {
        /** Asks for a connection, again and again until there is an answer. */
        CALL,
        ACCEPT,
        /** The callee has no queue pair to give. The error number is in place of one. */
        REFUSE,
        /** The caller has closed a connection, on which all has been acknowledged. */
        CLOSE,
        /** Asks a caller to do so, once the connection is idle. */
        YIELD,
        /** Asks a peer to which there is no connection whether it is still there. */
        PING,
        PONG,
        /** The session is over, but the sender is still there. */
        RESET,
        /** The sender's JVM is exiting, so the recipient's exit need not wait for it. */
        LEAVING,
        /** The sender's endpoint has closed. */
        BYE
    }

    /**
     * One end of a connection.
     *
     * @param sequence the first packet sequence number of the connection
     * @param reads those that may be under way
     * @param beacon the address of a word that may be read, with its key
     */
    record Terms(int queuePair, int sequence, int mtu, int reads, long beacon, int beaconKey) {
        static final Terms NONE = new Terms(0, 0, 0, 0, 0, 0);
    }

    /** Loads the JDK's cipher, which takes long. */
    static void load() {
        var _ = cipher(Cipher.ENCRYPT_MODE, new byte[VerbsAddress.SECRET_BYTES], new byte[NONCE_BYTES]);
    }

    private static Cipher cipher(int mode, byte[] secret, byte[] nonce) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the JDK lacks AES-GCM", e);
        }
    }

    @SuppressWarnings("EnumOrdinal") // an address has the version of this layout
    byte[] sealFor(Address recipient) {
        ByteBuffer plain = ByteBuffer.allocate(MAX_BYTES)
                .put((byte) kind.ordinal())
                .putLong(session)
                .putLong(peersSession)
                .put((byte) lane)
                .putInt(serial)
                .putInt(terms.queuePair)
                .putInt(terms.sequence)
                .put((byte) terms.mtu)
                .put((byte) terms.reads)
                .putLong(terms.beacon)
                .putInt(terms.beaconKey)
                .put(sender.toBytes());
        byte[] nonce = Linux.randomBytes(NONCE_BYTES);
        try {
            byte[] sealed =
                    cipher(Cipher.ENCRYPT_MODE, recipient.secret(), nonce).doFinal(plain.array(), 0, plain.position());
            return ByteBuffer.allocate(NONCE_BYTES + sealed.length)
                    .put(nonce)
                    .put(sealed)
                    .array();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the notice in a datagram, unless that is for another endpoint, forged or malformed. */
    static Optional<Notice> open(byte[] datagram, Address recipient) {
        if (datagram.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            return Optional.empty();
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(cipher(Cipher.DECRYPT_MODE, recipient.secret(), datagram)
                    .doFinal(datagram, NONCE_BYTES, datagram.length - NONCE_BYTES));
            Kind kind = Kind.values()[in.get()];
            long session = in.getLong();
            long peersSession = in.getLong();
            int lane = Objects.checkIndex(in.get(), VerbsSession.LANES);
            int serial = in.getInt();
            Terms terms = new Terms(in.getInt(), in.getInt(), in.get(), in.get(), in.getLong(), in.getInt());
            Address sender = Address.fromBytes(Arrays.copyOfRange(in.array(), in.position(), in.limit()));
            var _ = VerbsAddress.of(sender);
            return Optional.of(new Notice(kind, sender, session, peersSession, lane, serial, terms))
                    .filter(_ -> sender.format().equals(VerbsAddress.FORMAT)
                            && sender.secret().length == VerbsAddress.SECRET_BYTES);
        } catch (GeneralSecurityException
                | BufferUnderflowException
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | FabricException e) {
            return Optional.empty();
        }
    }
}
