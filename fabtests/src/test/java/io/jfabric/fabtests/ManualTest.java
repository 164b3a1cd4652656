package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Fabric;
import io.jfabric.runtime.Job;
import io.jfabric.spi.Setting;
import io.jfabric.standin.Snippets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the manual and the javadoc to the code. */
class ManualTest {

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
            import io.jfabric.net.*;
            import io.jfabric.net.device.*;
            import io.jfabric.runtime.*;
            import io.jfabric.runtime.Request;
            import io.jfabric.spi.Provider;
            import io.jfabric.transport.*;
            import java.io.IOException;
            import java.nio.channels.SelectionKey;
            import java.nio.channels.Selector;
            import java.time.*;
            import java.util.*;
            class Snippets {
                Info info; Domain domain; Endpoint endpoint; AddressVector peers; CompletionQueue completions;
                Job job; AsyncEndpoint async; CompletionHandler handler; Transfer transfer; Peer peer, owner, server;
                Memory row, header, ticket, question, answer; long context, id, address, length, key;
                Communicator world;  int above;
                double partial; byte[] rawFromC; List<Address> theirAddresses;
                interface MyDevice { static Device open(Card.Setup setup) { return null; } }
                interface UnixTransport { static Transport open(Transport.Listener listener) { return null; } }
            """;

    /** Those of the streams and of Netty are compiled in {@code fabric-netty}, which has their classes. */
    @Test
    void everySnippetCompiles(@TempDir Path directory) throws IOException {
        assertThat(Snippets.compile(
                        "(\\.ci/released/)?docs/(?!netty|sockets).*\\.md|(?!fabric-streams)[^/]+/src/main/.*\\.java",
                        SURROUNDINGS,
                        directory))
                .isGreaterThan(15);
    }

    @Test
    void theSettingsPageListsExactlyTheSettings() throws IOException {
        List<String> listed = Files.readAllLines(Snippets.ROOT.resolve("docs/settings.md")).stream()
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
        for (Path page : Snippets.files("(docs/)?[^/]*\\.md")) {
            Pattern.compile("]\\((?!http)([^)#]+)")
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(link ->
                            assertThat(page.resolveSibling(link.group(1))).exists());
        }
    }
}
