package io.jfabric.runtime.launch;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The names of Slurm's nodes, and their addresses. */
final class SlurmNodes {
    private static final Pattern RANGES = Pattern.compile("\\[([^]]*)]");
    private static final Pattern NODE_ADDR = Pattern.compile("\\bNodeAddr=(\\S+)");

    private final Map<String, String> nodeAddrs = new HashMap<>();

    /** Returns the names in one of Slurm's lists, such as {@code rack[1-2]-node[07,09-12],login}. */
    static Stream<String> expand(String list) {
        return Stream.of(list.split(",(?![^\\[]*])", -1))
                .filter(name -> !name.isEmpty())
                .flatMap(SlurmNodes::expandOne);
    }

    private static Stream<String> expandOne(String name) {
        Matcher ranges = RANGES.matcher(name);
        if (!ranges.find()) {
            return Stream.of(name);
        }
        return Stream.of(ranges.group(1).split(",", -1))
                .flatMap(SlurmNodes::numbers)
                .flatMap(
                        number -> expandOne(name.substring(0, ranges.start()) + number + name.substring(ranges.end())));
    }

    private static Stream<String> numbers(String range) {
        String[] ends = range.split("-", -1);
        return LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]))
                .mapToObj(number -> String.format(Locale.ROOT, "%0" + ends[0].length() + "d", number));
    }

    /** Returns a node's addresses. The controller is asked only of a name that does not resolve, and only once. */
    List<InetAddress> addressesOf(String node) {
        List<InetAddress> byName = RankZeroPort.lookUp(nodeAddrs.getOrDefault(node, node));
        return byName.isEmpty()
                ? RankZeroPort.lookUp(nodeAddrs.computeIfAbsent(node, SlurmNodes::askController))
                : byName;
    }

    private static String askController(String node) {
        try (BufferedReader answer = new ProcessBuilder("scontrol", "--oneliner", "show", "node", node)
                .redirectErrorStream(true)
                .start()
                .inputReader()) {
            Matcher address = NODE_ADDR.matcher(answer.readAllAsString());
            return address.find() ? address.group(1) : node;
        } catch (IOException notInstalled) {
            return node;
        }
    }
}
