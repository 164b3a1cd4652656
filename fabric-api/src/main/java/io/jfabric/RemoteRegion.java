package io.jfabric;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A handle with which peers can access a {@linkplain RmaOperations#share shared} region (the address and key of an
 * {@code fi_rma_iov}). It is immutable. Pass it to peers over the application's own control plane, as
 * {@linkplain #toBytes() bytes} or as {@linkplain #toText() text}. Every later release can read both forms.
 *
 * <p>Anyone who has either form can access the region, so treat both as secrets.
 */
public final class RemoteRegion {
    private static final byte VERSION = 1;
    private static final int FIXED_BYTES = 3 + 4 * Long.BYTES;
    private static final Pattern TEXT = Pattern.compile("(?i)region:([0-9a-f]{" + 2 * FIXED_BYTES + "}):(.+)");

    private final Address owner;
    private final long byteSize;
    private final boolean readable;
    private final boolean writable;
    private final long baseAddress;
    private final long deviceKey;
    private final long key;
    private final byte traits;

    private RemoteRegion(
            Address owner, long byteSize, int access, long baseAddress, long deviceKey, long key, byte traits) {
        if (byteSize < 0) {
            throw new IllegalArgumentException("the region's size is negative: " + byteSize);
        }
        this.owner = requireNonNull(owner);
        this.byteSize = byteSize;
        this.readable = (access & 1) != 0;
        this.writable = (access & 2) != 0;
        this.baseAddress = baseAddress;
        this.deviceKey = deviceKey;
        this.key = key;
        this.traits = traits;
    }

    /**
     * Makes a region from its parts, each of which is described at the accessor of the same name. This is for
     * providers.
     */
    public static RemoteRegion of(
            Address owner,
            long byteSize,
            Set<RemoteAccess> access,
            long baseAddress,
            long deviceKey,
            long key,
            byte traits) {
        int bits = bits(access.contains(RemoteAccess.READ), access.contains(RemoteAccess.WRITE));
        return new RemoteRegion(owner, byteSize, bits, baseAddress, deviceKey, key, traits);
    }

    private static int bits(boolean readable, boolean writable) {
        return (readable ? 1 : 0) | (writable ? 2 : 0);
    }

    /**
     * Reads what {@link #toBytes()} wrote.
     *
     * @throws IllegalArgumentException if the bytes are not exactly one region, or come from a later version
     */
    public static RemoteRegion fromBytes(byte[] bytes) {
        if (bytes.length < FIXED_BYTES) {
            throw new IllegalArgumentException("the region is cut short after " + bytes.length + " bytes");
        }
        if (bytes[0] != VERSION) {
            throw new IllegalArgumentException("not a region, or one from a later jfabric: its version is "
                    + Byte.toUnsignedInt(bytes[0]) + ", and this release reads " + VERSION);
        }
        ByteBuffer in = ByteBuffer.wrap(bytes).position(3);
        Address owner = Address.fromBytes(Arrays.copyOfRange(bytes, FIXED_BYTES, bytes.length));
        return new RemoteRegion(owner, in.getLong(), bytes[1], in.getLong(), in.getLong(), in.getLong(), bytes[2]);
    }

    /**
     * Reads what {@link #toText()} wrote, ignoring space around it.
     *
     * @throws IllegalArgumentException if the text is not a region
     */
    public static RemoteRegion parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "not a region: expected region:, " + 2 * FIXED_BYTES + " hexadecimal digits, : and an address");
        }
        byte[] owner = Address.parse(parts.group(2)).toBytes();
        return fromBytes(ByteBuffer.allocate(FIXED_BYTES + owner.length)
                .put(HexFormat.of().parseHex(parts.group(1)))
                .put(owner)
                .array());
    }

    /**
     * Returns the byte form. It holds the version, access and traits in one byte each, then the size, base address,
     * device key and key in eight bytes each, and then the owner's address.
     */
    public byte[] toBytes() {
        byte[] address = owner.toBytes();
        return ByteBuffer.allocate(FIXED_BYTES + address.length)
                .put(VERSION)
                .put((byte) bits(readable, writable))
                .put(traits)
                .putLong(byteSize)
                .putLong(baseAddress)
                .putLong(deviceKey)
                .putLong(key)
                .put(address)
                .array();
    }

    /** Returns the text form, one word of ASCII. */
    public String toText() {
        return "region:" + HexFormat.of().formatHex(toBytes(), 0, FIXED_BYTES) + ":" + owner.toText();
    }

    /**
     * Returns the address of the endpoint that shared the region. Operations on the region must be posted to that peer.
     */
    public Address owner() {
        return owner;
    }

    /** Returns the length in bytes. Operations give offsets from the region's start. */
    public long byteSize() {
        return byteSize;
    }

    /** Tells whether a kind of access is allowed. */
    public boolean allows(RemoteAccess access) {
        return access == RemoteAccess.READ ? readable : writable;
    }

    /**
     * Returns the address of the first byte in the owner's process. An atomic's target is aligned if this address plus
     * its offset is.
     */
    public long baseAddress() {
        return baseAddress;
    }

    /** Returns the key by which a network card knows the region ({@code fi_mr_key}), or 0. */
    public long deviceKey() {
        return deviceKey;
    }

    /** Returns the key by which the owner knows the region. */
    public long key() {
        return key;
    }

    /** Returns bits that tell the provider how the region is best reached. */
    public byte traits() {
        return traits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteRegion that
                && owner.equals(that.owner)
                && Arrays.equals(toBytes(), 0, FIXED_BYTES, that.toBytes(), 0, FIXED_BYTES);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(key);
    }

    /** Describes the region without its keys, for logs. */
    @Override
    public String toString() {
        return "RemoteRegion[" + byteSize + " bytes at " + owner + (readable ? ", READ" : "")
                + (writable ? ", WRITE" : "") + "]";
    }
}
