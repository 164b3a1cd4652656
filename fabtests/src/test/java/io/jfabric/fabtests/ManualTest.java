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
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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
    void theSnippetsOfTheJavadocAndOfTheReleasedManualCompile(@TempDir Path directory) throws IOException {
        assertThat(Snippets.compile(
                        "\\.ci/released/docs/(?!netty|sockets).*\\.md|(?!fabric-streams)[^/]+/src/main/.*\\.java",
                        SURROUNDINGS,
                        directory))
                .isGreaterThan(15);
    }

    static List<Snippets.Block> blocks() throws IOException {
        return Snippets.blocks("docs/(?!sockets).*\\.md");
    }

    /** An excerpt is from a project that CI runs the kit on. */
    @ParameterizedTest
    @MethodSource("blocks")
    void eachBlockIsAProgramThatPrintsWhatItShowsOrElseAnExcerpt(Snippets.Block block, @TempDir Path directory)
            throws Exception {
        if (block.title().startsWith("From ")) {
            Path whole = Snippets.files("(examples/unix-provider|\\.ci/memory-device)/src/.*/"
                            + block.title().substring("From ".length()))
                    .getFirst();
            assertThat(Files.readAllLines(whole))
                    .containsSubsequence(block.source().lines().skip(1).toList());
            return;
        }
        ProcessBuilder program = Run.java(block.save(directory).toString());
        if (block.source().contains("Job.join()")) {
            program.command().addAll(0, Run.command("run -n 4 --").command());
        }
        assertThat(Run.of(program.start()).success())
                .isEqualTo(block.output().lines().toList());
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
        Set<String> inCode = new TreeSet<>();
        for (Path source : Snippets.files("[^/]+/src/main/.*\\.java")) {
            Pattern.compile("\"(FI_\\w+)\"")
                    .matcher(Files.readString(source))
                    .results()
                    .forEach(name -> inCode.add(name.group(1)));
        }
        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(inCode)
                .containsAll(Stream.concat(Fabric.settings().stream(), Job.settings().stream())
                        .map(Setting::name)
                        .toList());
    }

    @Test
    void everyLinkLeadsToAFileAndToItsHeading() throws IOException {
        for (Path page : Snippets.files("([^/.][^/]*/)?[^/]*\\.md")) {
            for (MatchResult link : Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).exists();
                if (link.group(2) != null) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(line -> line.replaceAll("^#+ |[^\\w -]", "")
                                            .replace(' ', '-')
                                            .toLowerCase(Locale.ROOT)))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }
}
