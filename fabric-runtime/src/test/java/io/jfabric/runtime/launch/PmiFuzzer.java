package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.jfabric.Errno;
import io.jfabric.FabricException;

/** Any line from a launcher is refused as such, or has only values that can go into a request again. */
public final class PmiFuzzer {
    private PmiFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            PmiReply reply = PmiReply.parse(new String(input, US_ASCII).split("\n", -1)[0])
                    .requireSuccess();
            assertFalse(reply.get(reply.is("get_result") ? "value" : "kvsname").matches("(?s).*[ \n].*"));
        } catch (FabricException refused) {
            assertEquals(Errno.EPROTO, refused.errno());
        }
    }
}
