package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.util.HashMap;
import java.util.Map;

/** One line from a PMI server: words of the form {@code key=value}, of which {@code cmd} says what it answers. */
record PmiReply(Map<String, String> fields) {
    static final int MAX_LENGTH = 8192;

    /** Reads a line, or throws {@link Errno#EPROTO}. Words without a key are the rest of a message for people. */
    static PmiReply parse(String line) {
        Map<String, String> fields = new HashMap<>();
        for (String word : line.strip().split(" ", -1)) {
            int sign = word.indexOf('=');
            if (sign > 0) {
                fields.putIfAbsent(word.substring(0, sign), word.substring(sign + 1));
            }
        }
        PmiReply reply = new PmiReply(fields);
        var _ = reply.get("cmd");
        return reply;
    }

    boolean is(String command) {
        return get("cmd").equals(command);
    }

    boolean isSuccess() {
        return fields.getOrDefault("rc", "0").equals("0")
                && fields.getOrDefault("info", "ok").equals("ok");
    }

    PmiReply requireSuccess() {
        if (!isSuccess()) {
            throw new FabricException(
                    Errno.EPROTO,
                    "the launcher has refused a request: " + get("cmd") + " " + fields.getOrDefault("msg", ""));
        }
        return this;
    }

    String get(String key) {
        String value = fields.get(key);
        if (value == null) {
            throw new FabricException(Errno.EPROTO, "a PMI reply of the launcher has no " + key);
        }
        return value;
    }
}
