package io.jfabric.fabtests;

import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.trace.Recording;
import io.jfabric.fabtests.trace.Summary;
import io.jfabric.fabtests.trace.Timeline;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Merges flight recordings into one timeline, and prints their summary. */
final class TraceCommand extends Subcommand implements Callable<Integer> {
    private static final String SUFFIX = ".jfr";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Where the timeline goes; trace.json by default.")
    Path output = Path.of("trace.json");

    @Parameters(paramLabel = "RECORDING", arity = "1..*", description = "A flight recording, or a directory of them.")
    List<Path> paths = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (output.toString().endsWith(SUFFIX)) { // as after -o *.jfr
            throw new ParameterException(
                    line(), "the timeline would overwrite the recording " + output + "; give -o a JSON file");
        }
        List<Path> files = new ArrayList<>();
        for (Path path : paths) {
            files.addAll(Files.isDirectory(path) ? recordingsIn(path) : List.of(path));
        }
        List<Recording> recordings = Recording.readAll(files);
        Summary.print(recordings, line().getOut());
        try (Writer json = Files.newBufferedWriter(output)) {
            Timeline.write(recordings, json);
        } catch (IOException e) {
            throw new TestFailure("cannot write the timeline: " + e);
        }
        line().getOut().println("\nThe timeline is in " + output + ", which Perfetto opens.");
        return 0;
    }

    private static List<Path> recordingsIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            List<Path> found = files.filter(file -> file.toString().endsWith(SUFFIX))
                    .sorted()
                    .toList();
            if (found.isEmpty()) {
                throw new TestFailure(directory + " has no " + SUFFIX + " file");
            }
            return found;
        }
    }
}
