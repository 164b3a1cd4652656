package io.jfabric.efa;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.efa.interop.Libfabric;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An endpoint of C libfabric, in the emulator's {@code peer} program. */
final class CPeer implements AutoCloseable {
    final Address address;
    private final Process process;
    private final BufferedReader answers;

    CPeer(Consumer<ProcessBuilder> launch, String... arguments) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(new ArrayList<>(List.of(arguments))).redirectError(ProcessBuilder.Redirect.INHERIT);
        launch.accept(builder);
        process = builder.start();
        answers = process.inputReader();
        address = Libfabric.address(
                HexFormat.of().parseHex(fields(answers.readLine()).get("address")));
    }

    /** Byte {@code i} of the pattern that both sides know. */
    static byte[] pattern(int seed, int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (((seed + i) * 0x9E3779B1) >>> 24);
        }
        return bytes;
    }

    private static Map<String, String> fields(String line) {
        assertThat(line).matches("(ok|ready|completion)\\b.*");
        return Stream.of(line.split(" "))
                .skip(1)
                .map(word -> word.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
    }

    /** Gives a command, and returns the fields of the first line of its answer. */
    Map<String, String> ask(String command) {
        try {
            process.getOutputStream().write((command + "\n").getBytes(US_ASCII));
            process.getOutputStream().flush();
            return fields(answers.readLine());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for a completion, which must be a success. */
    Map<String, String> await() throws IOException {
        Map<String, String> completion = ask("wait timeout=60000");
        assertThat(answers.readLine()).startsWith("ok");
        assertThat(completion).containsEntry("error", "0").doesNotContainEntry("verified", "no");
        return completion;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
