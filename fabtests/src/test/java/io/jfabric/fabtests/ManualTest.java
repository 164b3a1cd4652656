package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Fabric;
import io.jfabric.runtime.Job;
import io.jfabric.spi.Setting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the manual and the javadoc to the code. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern SNIPPET =
            Pattern.compile("(?s)(?:```java|\\{@snippet :)\n(.*?)\n(?:```| \\* }\n \\*[\n/])");

    /** The names that a snippet may take as given. */
    private static final String SURROUNDINGS = """
            import static io.jfabric.Capability.*;
            import static java.lang.foreign.ValueLayout.*;
            import static java.util.concurrent.TimeUnit.SECONDS;
            import io.jfabric.*;
            import io.jfabric.bufpool.*;
            import io.jfabric.conformance.*;
            import io.jfabric.efa.interop.*;
            import io.jfabric.hmem.*;
            import io.jfabric.runtime.*;
            import io.jfabric.spi.Provider;
            import java.nio.channels.SelectionKey;
            import java.nio.channels.Selector;
            import java.time.*;
            import java.util.*;
            class Snippets {
                Info info; Domain domain; Endpoint endpoint; AddressVector peers; CompletionQueue completions;
                Job job; AsyncEndpoint async; CompletionHandler handler; Transfer transfer; Peer peer, owner, server;
                Memory row, header, ticket, question, answer; long context, id, address, length, key;
                double partial; byte[] rawFromC; List<Address> theirAddresses;
            """;

    private static List<Path> files(String pattern) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> ROOT.relativize(file).toString().matches(pattern))
                    .toList();
        }
    }

    @Test
    void everySnippetCompiles(@TempDir Path directory) throws IOException {
        List<String> methods = new ArrayList<>();
        for (Path file : files("docs/.*\\.md|[^/]+/src/main/.*\\.java")) {
            for (MatchResult snippet :
                    SNIPPET.matcher(Files.readString(file)).results().toList()) {
                methods.add("void snippet%d() throws Exception { // %s%n%s%n}"
                        .formatted(
                                methods.size(),
                                file,
                                snippet.group(1).replaceAll("(?m)^ \\*", "").replaceAll("(?m)^public ", "")));
            }
        }
        Path source =
                Files.writeString(directory.resolve("Snippets.java"), SURROUNDINGS + String.join("\n", methods) + "}");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());

        assertThat(status).as("%s", errors).isZero();
        assertThat(methods).hasSizeGreaterThan(15);
    }

    @Test
    void theSettingsPageListsExactlyTheSettings() throws IOException {
        List<String> listed = Files.readAllLines(ROOT.resolve("docs/settings.md")).stream()
                .filter(line -> line.startsWith("| `FI_"))
                .flatMap(line -> Pattern.compile("FI_\\w+")
                        .matcher(line.split("\\|", -1)[1])
                        .results()
                        .map(MatchResult::group))
                .toList();
        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(Stream.concat(Fabric.settings().stream(), Job.settings().stream())
                        .map(Setting::name)
                        .toList());
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        for (Path page : files("(docs/)?[^/]*\\.md")) {
            Pattern.compile("]\\((?!http)([^)#]+)")
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(link ->
                            assertThat(page.resolveSibling(link.group(1))).exists());
        }
    }
}
