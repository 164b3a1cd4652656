package io.jfabric.verbs.port;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.os.OsException;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.Struct;
import io.jfabric.verbs.Verbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An entry of a port's GID table.
 *
 * @param address the GID, which on RoCE is an IP address
 * @param type an {@code IBV_GID_TYPE_}
 * @param netdev the index of its network interface, or 0
 */
public record Gid(int index, InetAddress address, int type, int netdev) {
    /** The length of a GID. */
    public static final int BYTES = 16;

    /** Reads the entries of a port that are in use, or throws an {@link OsException}. */
    public static List<Gid> tableOf(Verbs verbs, long context, int port, int room) {
        try (Arena arena = Arena.ofConfined()) {
            int size = Abi.IbvGidEntry.SIZEOF;
            MemorySegment entries = arena.allocate((long) room * size, Long.BYTES);
            long count = verbs.get("_ibv_query_gid_table").call(context, entries.address(), room, 0, size);
            if (count < 0) {
                throw new OsException("ibv_query_gid_table", (int) -count);
            }
            return entries.elements(MemoryLayout.sequenceLayout(size, JAVA_BYTE))
                    .limit(count)
                    .map(Struct::new)
                    .filter(entry -> entry.getInt(Abi.IbvGidEntry.PORT_NUM) == port)
                    .map(entry -> new Gid(
                            entry.getInt(Abi.IbvGidEntry.GID_INDEX),
                            addressOf(entry.bytes()
                                    .asSlice(Abi.IbvGidEntry.GID, BYTES)
                                    .toArray(JAVA_BYTE)),
                            entry.getInt(Abi.IbvGidEntry.GID_TYPE),
                            entry.getInt(Abi.IbvGidEntry.NDEV_IFINDEX)))
                    .toList();
        }
    }

    /** Reads the bytes of a GID. */
    public static InetAddress addressOf(byte[] gid) {
        try {
            return InetAddress.getByAddress(gid);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("a GID has " + BYTES + " bytes", e);
        }
    }

    /** Returns the bytes of a GID. That of an IPv4 address is {@code ::ffff:a.b.c.d}. */
    public static byte[] bytesOf(InetAddress gid) {
        byte[] ip = gid.getAddress();
        return ByteBuffer.allocate(BYTES)
                .putChar(10, Character.MAX_VALUE)
                .put(BYTES - ip.length, ip)
                .array();
    }

    /** Returns the entry that is likeliest to reach other hosts. RoCE v1 and link-local addresses pass no router. */
    static Optional<Gid> best(Stream<Gid> table) {
        return table.min(
                Comparator.comparing((Gid gid) -> gid.type != Abi.IBV_GID_TYPE_IB && gid.address.isLinkLocalAddress())
                        .thenComparing(gid -> gid.type != Abi.IBV_GID_TYPE_ROCE_V2)
                        .thenComparing(gid -> !(gid.address instanceof Inet4Address))
                        .thenComparingInt(Gid::index));
    }

    /** Tells whether a word is this entry's IP address, a subnet that has it, or its interface's name. */
    boolean isNamedBy(String word) {
        String[] parts = word.split("/", 2);
        try {
            byte[] ours = address.getAddress();
            byte[] theirs = InetAddress.ofLiteral(parts[0]).getAddress();
            int free = parts.length == 1 ? 0 : Byte.SIZE * ours.length - Integer.parseInt(parts[1]);
            return ours.length == theirs.length
                    && new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength() <= free;
        } catch (IllegalArgumentException noSubnet) {
            return isOnInterface(word);
        }
    }

    private boolean isOnInterface(String name) {
        try {
            NetworkInterface named = NetworkInterface.getByName(name);
            return named != null && named.getIndex() == netdev;
        } catch (SocketException unknown) {
            return false;
        }
    }

    @Override
    public String toString() {
        return address.getHostAddress() + " (index " + index
                + (type == Abi.IBV_GID_TYPE_IB ? "" : type == Abi.IBV_GID_TYPE_ROCE_V2 ? ", RoCE v2" : ", RoCE v1")
                + ")";
    }
}
