package io.jfabric;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The address of an endpoint ({@code fi_getname}). It is immutable. Pass it to peers over the application's own control
 * plane, as {@linkplain #toBytes() bytes} or as {@linkplain #toText() text}. Every later release can read both forms.
 *
 * <p>An address has a <em>format</em>, which names the kind of provider that can reach it, and three parts that only
 * that provider understands. The <em>identity</em> says which endpoint is meant. The <em>route</em> says how to get
 * there. The <em>secret</em> is what a peer must present to the endpoint. Two addresses are {@linkplain #equals equal}
 * if they have the same format and identity.
 */
public final class Address {
    private static final byte VERSION = 1;
    private static final int MAX_PART = 255;
    private static final int FORMAT = 0;
    private static final int IDENTITY = 1;
    private static final int ROUTE = 2;
    private static final int SECRET = 3;
    private static final int PARTS = 4;

    /** The byte form: the version, then each of the four parts as one byte of length and its bytes. */
    private final byte[] bytes;

    private Address(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Makes an address that has an identity, but no route and no secret. This is for providers. */
    public static Address of(String format, byte[] identity) {
        return of(format, identity, new byte[0], new byte[0]);
    }

    /**
     * Makes an address from its parts. This is for providers.
     *
     * @param format lower-case letters, digits and hyphens, starting with a letter
     * @throws IllegalArgumentException if the identity is empty or any part is longer than 255 bytes
     */
    public static Address of(String format, byte[] identity, byte[] route, byte[] secret) {
        if (!AddressText.isFormat(format)) {
            throw new IllegalArgumentException("an address's format must be a lower-case word");
        }
        if (identity.length == 0) {
            throw new IllegalArgumentException("an address's identity is empty");
        }
        ByteBuffer out =
                ByteBuffer.allocate(1 + PARTS + format.length() + identity.length + route.length + secret.length);
        out.put(VERSION);
        for (byte[] part : List.of(format.getBytes(US_ASCII), identity, route, secret)) {
            if (part.length > MAX_PART) {
                throw new IllegalArgumentException(
                        "a part of an address has " + part.length + " bytes; the limit is " + MAX_PART);
            }
            out.put((byte) part.length).put(part);
        }
        return new Address(out.array());
    }

    /**
     * Reads what {@link #toBytes()} wrote.
     *
     * @throws IllegalArgumentException if the bytes are not exactly one address, or come from a later version
     */
    public static Address fromBytes(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        byte[][] parts = new byte[PARTS][];
        try {
            int version = Byte.toUnsignedInt(in.get());
            if (version != VERSION) {
                throw new IllegalArgumentException("not an address, or one from a later jfabric: its version is "
                        + version + ", and this release reads " + VERSION);
            }
            for (int i = 0; i < PARTS; i++) {
                parts[i] = new byte[Byte.toUnsignedInt(in.get())];
                in.get(parts[i]);
            }
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("the address is cut short after " + bytes.length + " bytes", e);
        }
        if (in.hasRemaining()) {
            throw new IllegalArgumentException(in.remaining() + " stray bytes follow the address");
        }
        return of(new String(parts[FORMAT], US_ASCII), parts[IDENTITY], parts[ROUTE], parts[SECRET]);
    }

    /**
     * Reads what {@link #toText()} wrote, ignoring space around it.
     *
     * @throws IllegalArgumentException if the text is not an address
     */
    public static Address parse(String text) {
        return AddressText.parse(text.strip());
    }

    /** Returns the byte form, secret included. */
    public byte[] toBytes() {
        return bytes.clone();
    }

    /** Returns the text form, secret included: one word of ASCII, such as {@code shm://solver}. */
    public String toText() {
        return AddressText.format(format(), identity(), route(), secret());
    }

    /** Returns the kind of provider that can reach this address. */
    public String format() {
        return new String(part(FORMAT), US_ASCII);
    }

    /** Returns the part that says which endpoint is meant. */
    public byte[] identity() {
        return part(IDENTITY);
    }

    /** Returns the part that says how to reach the endpoint; it may be empty. */
    public byte[] route() {
        return part(ROUTE);
    }

    /** Returns the secret that a peer must present to the endpoint; it may be empty. */
    public byte[] secret() {
        return part(SECRET);
    }

    private byte[] part(int index) {
        return Arrays.copyOfRange(bytes, start(index) + 1, start(index + 1));
    }

    private int start(int index) {
        int at = 1;
        for (int i = 0; i < index; i++) {
            at += 1 + Byte.toUnsignedInt(bytes[at]);
        }
        return at;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Address that && Arrays.equals(bytes, 0, start(ROUTE), that.bytes, 0, that.start(ROUTE));
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (int i = start(ROUTE) - 1; i > 0; i--) {
            hash = hash * 0x01000193 + bytes[i]; // a multiplier above 255, so that counters do not collide
        }
        return hash;
    }

    /** Returns the text form without the secret, for logs. */
    @Override
    public String toString() {
        return AddressText.format(format(), identity(), route(), new byte[0]);
    }
}
