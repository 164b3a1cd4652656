package io.jfabric;

import java.util.Arrays;
import java.util.List;

/** A choice of providers as users write it: names separated by commas, or after a {@code ^} the names to leave out. */
record ProviderFilter(boolean negated, List<String> names) {
    static ProviderFilter parse(String text) {
        return new ProviderFilter(
                text.startsWith("^"),
                Arrays.stream(text.replace("^", "").split(",", -1))
                        .map(String::strip)
                        .filter(entry -> !entry.isEmpty())
                        .toList());
    }

    boolean selects(String name) {
        return names.isEmpty() || names.stream().anyMatch(name::equalsIgnoreCase) != negated;
    }
}
