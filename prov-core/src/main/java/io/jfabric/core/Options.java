package io.jfabric.core;

import io.jfabric.CompletionLevel;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.TrafficClass;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The options that a provider knows, with their values. Immutable. */
public final class Options {
    /** The options of every provider, at their defaults. */
    public static final Options COMMON = new Options(Map.of())
            .define(EndpointOption.MIN_MULTI_RECEIVE, 64L)
            .define(EndpointOption.COMPLETION_LEVEL, CompletionLevel.INJECT)
            .define(EndpointOption.REPORT_DEPARTURES, false)
            .define(EndpointOption.DISCARD_DEPARTED, false)
            .define(EndpointOption.TRAFFIC_CLASS, TrafficClass.BEST_EFFORT);

    private final Map<EndpointOption<?>, Object> values;

    private Options(Map<EndpointOption<?>, Object> values) {
        this.values = values;
    }

    /** Returns a copy that knows one more option. */
    public <T> Options define(EndpointOption<T> option, T value) {
        Map<EndpointOption<?>, Object> all = new HashMap<>(values);
        all.put(option, option.type().cast(value));
        return new Options(Map.copyOf(all));
    }

    /** Returns a copy in which a known option has a user's value. */
    public <T> Options with(EndpointOption<T> option, T value) {
        var _ = get(option);
        if (value instanceof Long number && number < 0) {
            throw new IllegalArgumentException(option + " is negative: " + number);
        }
        return define(option, value);
    }

    /** Returns an option's value, or throws {@link Errno#ENOPROTOOPT}. */
    public <T> T get(EndpointOption<T> option) {
        Object value = values.get(option);
        if (value == null) {
            List<String> known =
                    values.keySet().stream().map(EndpointOption::name).sorted().toList();
            throw new FabricException(Errno.ENOPROTOOPT, "this provider has no option " + option + "; it has " + known);
        }
        return option.type().cast(value);
    }
}
