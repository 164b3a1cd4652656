package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.AddressVector;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.runtime.AsyncEndpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Two processes that name no interface. The client writes a text to the server's region, and then sends it. */
final class Overheard {
    static final String TEXT = "a payload that is nobody else's business";

    private Overheard() {}

    static void main(String[] arguments) throws Exception {
        Path file = Path.of(arguments[1]);
        byte[] text = TEXT.getBytes(US_ASCII);
        try (Domain domain = Domain.open(Fabric.require(Hints.rdm().provider("tcp")))) {
            AddressVector peers = domain.openAddressVector();
            try (AsyncEndpoint async = AsyncEndpoint.open(domain, peers)) {
                if (arguments[0].equals("server")) {
                    byte[] target = new byte[text.length];
                    RemoteRegion region =
                            async.endpoint().share(domain.register(Memory.wrap(target)), RemoteAccess.WRITE);
                    Files.move(Files.writeString(Path.of(file + ".new"), region.toText()), file);
                    if (!Arrays.equals(async.receiveBytes(null, 1, 0, 99).bytes(), text)
                            || !Arrays.equals(target, text)) {
                        throw new AssertionError("the bytes are wrong");
                    }
                } else {
                    RemoteRegion region = RemoteRegion.parse(Files.readString(file));
                    Peer server = peers.insert(region.owner());
                    async.write(server, region, 0, Memory.wrap(text), 0, text.length);
                    async.sendTagged(server, 1, Memory.wrap(text), 0, text.length);
                }
            }
        }
    }
}
